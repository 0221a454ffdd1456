//! Keeps other sites from driving the server through the user's browser.
//!
//! A site may point a name of its own at this machine, which the Host header then gives away. Or it may send a request
//! from its own page, which the Origin header does.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};

use super::refusal::Refusal;

/// The page loads nothing from elsewhere, runs no script that is not a file of ours, and cannot be framed.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Guard {
    is_loopback_only: bool,
    /// Those that the user has allowed.
    host_names: Vec<String>,
}

impl Guard {
    pub fn new(listening_on: IpAddr, host_names: Vec<String>) -> Guard {
        Guard { is_loopback_only: listening_on.is_loopback(), host_names }
    }

    pub fn protect(self, router: Router) -> Router {
        router.layer(middleware::from_fn_with_state(Arc::new(self), admit))
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), &'static str> {
        let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        if !host.parse().is_ok_and(|authority: Authority| self.is_ours(authority.host())) {
            return Err("this server does not go by that name; --allow-host adds one");
        }

        // A reverse proxy may send another Host than the page's, or one without its port.
        let is_own_page = |origin: &HeaderValue| {
            let origin = origin.to_str().unwrap_or_default();
            let page = origin.strip_prefix("http://").or(origin.strip_prefix("https://")).unwrap_or_default();
            page == host || page.parse().is_ok_and(|page: Authority| self.is_allowed(page.host()))
        };
        if !headers.get_all(ORIGIN).iter().all(is_own_page) {
            return Err("only dotzero's own page may send requests");
        }
        Ok(())
    }

    fn is_ours(&self, host: &str) -> bool {
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if address.is_loopback() || !self.is_loopback_only => true,
            _ => host.eq_ignore_ascii_case("localhost") || self.is_allowed(host),
        }
    }

    fn is_allowed(&self, host: &str) -> bool {
        self.host_names.iter().any(|name| name.eq_ignore_ascii_case(host))
    }
}

async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let response = match guard.check(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(reason) => Refusal::new(StatusCode::FORBIDDEN, reason).into_response(),
    };

    let headers =
        [(CONTENT_SECURITY_POLICY, POLICY), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (CACHE_CONTROL, "no-store")];
    (headers, response).into_response()
}
