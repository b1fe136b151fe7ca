//! Proxy mode, and the settings that no mode can work with.

use crate::scene::Scene;

#[tokio::test]
async fn the_proxys_header_names_the_participant() {
    let scene = Scene::serve(
        "[server]\npublic_url = 'https://agent.example.com'\n[auth]\nmode = 'proxy'\n\
         header = 'X-User'\ntrusted_proxies = ['127.0.0.0/8']\nagents = ['robot']",
    )
    .await;
    let (proxy, named) = (scene.client(), |id| scene.client().with("x-user", id));
    let alice = named("alice");
    let from_the_page = alice.with("origin", "https://agent.example.com");
    assert_eq!(from_the_page.say("Hi").await.creator(), ["alice", "human"]);
    assert_eq!(named("robot").say("Hi").await.creator(), ["robot", "agent"]);

    proxy.with("x-participant-id", "alice").say("Hi").await.is_refused(401, "X-User");
    alice.with("x-user", "bob").say("Hi").await.is_refused(401, "one participant");
    named("").say("Hi").await.is_refused(401, "a participant id");
    alice.with("x-participant-id", "bob").say("Hi").await.is_refused(403, "is for alice");

    // The proxy's own cookie goes along with whatever page makes the request.
    let elsewhere = alice.with("origin", "http://other.example.com");
    elsewhere.say("Hi").await.is_refused(403, "Origin");
    elsewhere.with("host", "other.example.com").say("Hi").await.is_refused(403, "Origin");
}

#[tokio::test]
async fn the_header_counts_from_no_other_address() {
    let scene = Scene::serve("[auth]\nmode = 'proxy'\ntrusted_proxies = ['192.0.2.1']").await;
    let direct =
        scene.client().with("x-forwarded-user", "alice").with("x-forwarded-for", "192.0.2.1");
    direct.say("Hi").await.is_refused(401, "only through its proxy");
}

#[tokio::test]
async fn a_setting_that_cannot_work_is_named() {
    for (config, key) in [
        ("[auth]\nmode = 'proxy'", "auth.trusted_proxies"),
        ("[auth]\ntrusted_proxies = ['proxy.example.com']", "auth.trusted_proxies"),
        ("[auth]\nmode = 'proxy'\ntrusted_proxies = ['::1']\nheader = 'a b'", "auth.header"),
        ("[auth]\nmode = 'jwt'\naudience = 'desk'", "auth.issuer"),
        ("[auth]\nmode = 'jwt'\nissuer = 'http://login.invalid'\naudience = 'desk'", "auth.issuer"),
        ("[auth]\nmode = 'jwt'\nissuer = 'http://127.0.0.1'", "auth.audience"),
        ("[telemetry]\nmetrics_token_env = 'UNSET'", "telemetry.metrics_token_env"),
        ("[telemetry]\notlp_endpoint = 'localhost:4318'", "telemetry.otlp_endpoint"),
    ] {
        let (code, complaint) = Scene::prepare(config).await.fail(&["serve"]).await;
        assert!(code == 2 && complaint.contains(key), "{config}: {complaint}");
    }
}
