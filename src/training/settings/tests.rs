//! Settings as they are typed, layered and printed.

use dotzero_core::testing::board;
use dotzero_engine::self_play;

use super::{DEFAULTS, GpuMachine, Overrides, Settings, no_effect_in_fit};
use crate::training::Preset;
use crate::training::tests::settings;

const LARGE_MACHINE: GpuMachine = GpuMachine { cores: 16, multiprocessors: Some(132) };

#[test]
fn the_printed_settings_read_back_and_each_has_its_comment() {
    let typed = "seed=7 boards=3x3,20x1 fit.rate=1e-3 selfplay.sims=5.0 selfplay.cpuct=3 pure=TRUE";
    let settings = settings(typed).unwrap();
    assert_eq!(toml::from_str::<Settings>(&settings.to_toml(true)).unwrap(), settings);
    assert_eq!(settings.fit.rate, 0.001);
    assert_eq!(settings.selfplay.sims, 5);
    assert_eq!(settings.boards[1], board("20x1").into());

    let rows: Vec<&str> = DEFAULTS.lines().collect();
    let commented = rows.windows(2).filter(|pair| pair[0].starts_with('#') && !pair[1].starts_with('#'));
    assert_eq!(commented.count(), settings.flat().len());
}

#[test]
fn the_gpu_preset_chooses_the_network_only_where_there_is_none() {
    let mut preset = Overrides::default();
    preset.add_preset(Preset::Gpu, LARGE_MACHINE).unwrap();
    let usual = Settings::default();
    let model = dotzero_network::Architectures::default()
        .untrained(usual.network, &mut dotzero_core::rng::Rng::seeded(1))
        .unwrap();

    assert!(preset.resolve(None, None).unwrap().network.width > usual.network.width);
    assert_eq!(preset.resolve(Some(&usual), None).unwrap().network, usual.network);
    assert_eq!(preset.resolve(None, Some(&model)).unwrap().network, usual.network);

    preset.add_assignment("network.width=20").unwrap();
    assert_eq!(preset.resolve(None, None).unwrap().network.width, 20);
}

#[test]
fn the_gpu_presets_sizes_follow_the_cores_the_card_and_the_board() {
    let sizes = |cores, multiprocessors, board: &str| {
        let mut preset = Overrides::default();
        preset.add_preset(Preset::Gpu, GpuMachine { cores, multiprocessors: Some(multiprocessors) }).unwrap();
        preset.set("boards", board).unwrap();

        let Settings { selfplay, fit, .. } = preset.resolve(None, None).unwrap();
        [selfplay.games, selfplay.shards, selfplay.parallel, fit.batch]
    };
    assert_eq!(sizes(16, 132, "5x5"), [32_768, 32, 384, 4096]);
    assert_eq!(sizes(4, 28, "5x5"), [8192, 8, 384, 512]);
    assert_eq!(sizes(64, 132, "20x20"), [16_896, 128, 96, 256]);
    assert_eq!(sizes(1024, 132, "1x1")[1], 2048);
}

#[test]
fn a_later_layer_replaces_only_the_settings_that_it_names() {
    let stored = settings("boards=3x3,4x2 fit.rate=0.1 fit.batch=5 selfplay.sims=5").unwrap();
    let mut overrides = Overrides::default();
    overrides.add_preset(Preset::Gpu, LARGE_MACHINE).unwrap();
    overrides.add_toml("boards = [\"2x2\", \"6x6\"]\nselfplay.sims = 7").unwrap();
    overrides.add_assignment("boards=4x4").unwrap();

    let resolved = overrides.resolve(Some(&stored), None).unwrap();
    assert_eq!(resolved.fit.rate, 0.1);
    assert_eq!(resolved.fit.batch, 4096);
    assert_eq!(resolved.selfplay.sims, 7);
    assert_eq!(resolved.boards, [board("4x4").into()]);
}

#[test]
fn a_remark_names_the_changed_settings_in_the_order_given() {
    let mut overrides = Overrides::default();
    for assignment in ["selfplay.sims=9", "fit.window=9", "keep=1", "selfplay.sims=8", "fit.window=500000"] {
        overrides.add_assignment(assignment).unwrap();
    }
    assert_eq!(no_effect_in_fit(&overrides).unwrap(), "selfplay.sims, keep have no effect on `fit`.");
}

#[test]
fn a_pure_run_explores_more_unless_it_is_told_otherwise() {
    let temperature = |typed| settings(typed).unwrap().selfplay.temperature;
    assert_eq!(temperature(""), 0.3);
    assert_eq!(temperature("pure=true"), 1.0);
    assert_eq!(temperature("pure=true selfplay.temperature=0.5"), 0.5);
}

#[test]
fn the_manual_gives_every_setting_with_its_default() {
    let manual = include_str!("../../../docs/training.md");
    for (key, value) in Settings::default().flat() {
        assert!(key == "seed" || manual.contains(&format!("| `{key}` | {value} |")), "{key}");
    }
}

#[test]
fn a_wrong_setting_is_named_with_the_nearest_right_form() {
    for (typed, expected) in [
        ("selfplay.simms=3", "did you mean `selfplay.sims`"),
        ("rate=0.1", "did you mean `fit.rate`"),
        ("evaluate.game=2", "did you mean `evaluate.games`"),
        ("fit.batch=0", "fit.batch must be from 1"),
        ("fit.batch=-1", "fit.batch"),
        ("fit.batch=big", "must be a whole number"),
        ("fit.rate=nan", "fit.rate must be from"),
        ("boards=30x3", "the nearest is 20x3"),
        ("precision=f16", "bf16"),
        ("fit.rate", "KEY=VALUE"),
    ] {
        let error = format!("{:#}", settings(typed).unwrap_err());
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn the_command_selfplay_explores_as_training_does() {
    let defaults = Settings::default().selfplay;
    assert_eq!(
        [defaults.noise as f32, defaults.temperature as f32],
        [self_play::NOISE, self_play::TEMPERATURE]
    );
}
