//! TLS, against a PostgreSQL that accepts nothing else.

use std::fs;

use scratch_postgres::{Postgres, output_of};

use crate::scene::{Database, join, new_task, refusal};

/// Makes NAME.crt and NAME.key in the data folder.
fn certify(server: &Postgres, name: &str, common_name: &str, issuer: Option<&str>) {
    let mut line = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={common_name} \
         -addext subjectAltName=DNS:{common_name} -keyout {name}.key -out {name}.crt"
    );
    if let Some(issuer) = issuer {
        line += &format!(" -CA {issuer}.crt -CAkey {issuer}.key -addext basicConstraints=CA:FALSE");
    }
    output_of(server.command("openssl").current_dir(server.data()).args(line.split(' '))).unwrap();
}

#[tokio::test]
async fn each_sslmode_checks_what_it_says() {
    let mut server = Postgres::create().unwrap();
    certify(&server, "root", "authority", None);
    certify(&server, "stranger", "stranger", None);
    certify(&server, "server", "localhost", Some("root"));
    certify(&server, "client", "postgres", Some("root"));
    let data = server.data();
    fs::write(data.join("postgresql.auto.conf"), "ssl = on\nssl_ca_file = 'root.crt'").unwrap();
    let rules = "hostssl strict all 127.0.0.1/32 cert\nhostssl all all 127.0.0.1/32 trust";
    fs::write(data.join("pg_hba.conf"), rules).unwrap();
    server.resume().unwrap();
    server.sql("postgres", "CREATE DATABASE strict").unwrap();
    let url = |host, rest: &str| {
        server.url(&rest.replace('~', &data.display().to_string())).replace("127.0.0.1", host)
    };

    for (host, rest) in [
        ("127.0.0.1", "postgres"),
        ("127.0.0.1", "postgres?sslmode=require"),
        ("127.0.0.1", "postgres?sslmode=verify-ca&sslrootcert=~/root.crt"),
        ("localhost", "postgres?sslmode=verify-full&sslrootcert=~/root.crt"),
        ("localhost", "postgres?sslmode=verify-full&sslrootcert=~/server.crt"),
        ("localhost", "strict?sslcert=~/client.crt&sslkey=~/client.key"),
    ] {
        new_task(&join(&url(host, rest)).await, 2).await;
    }
    for (host, rest, cause) in [
        ("127.0.0.1", "postgres?sslmode=disable", "no encryption"),
        ("127.0.0.1", "postgres?sslmode=verify-full&sslrootcert=~/root.crt", "not valid for name"),
        ("localhost", "postgres?sslmode=verify-full", "UnknownIssuer"),
        ("localhost", "postgres?sslmode=verify-ca&sslrootcert=~/stranger.crt", "UnknownIssuer"),
        ("localhost", "postgres?sslmode=require&sslrootcert=~/stranger.crt", "UnknownIssuer"),
        ("localhost", "postgres?sslrootcert=~/absent.crt", "cannot read"),
        ("localhost", "strict", "requires a valid client certificate"),
    ] {
        let refusal = refusal(&url(host, rest)).await;
        assert!(refusal.contains(cause), "{rest}: {refusal}");
    }
}

#[tokio::test]
async fn a_server_without_tls_is_refused_when_it_is_required() {
    let database = Database::new();

    let refusal = refusal(&format!("{}?sslmode=require", database.url())).await;

    assert!(refusal.ends_with("server does not support TLS"), "{refusal}");
}
