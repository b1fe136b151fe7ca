//! The media rule, and fetching from a server on the loopback interface.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;

use ratatui::style::Color;
use serde_json::json;
use tui_cards::media::{self, Picture};
use tui_cards::{Effect, Host, Theme};
use url::Url;

use crate::harness::{Screen, host, surface};

fn red_png() -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    let red = image::RgbImage::from_pixel(64, 64, image::Rgb([255, 0, 0]));
    red.write_to(&mut png, image::ImageFormat::Png).expect("it encodes");
    png.into_inner()
}

fn card(kind: &str, url: &str, theme: Theme) -> Screen {
    let host = Host { media_hosts: vec!["CDN.example".into()], ..host(theme) };
    let mut screen = Screen::new(
        host,
        &surface("s", json!([{"id": "root", "component": kind, "url": url}]), json!({})),
    );
    screen.text();
    screen
}

fn url(text: &str) -> Url {
    text.parse().expect("a URL")
}

#[test]
fn only_an_allowed_host_loads_unasked() {
    for (address, loads) in [
        ("https://cdn.example/a.png", true),
        ("https://cdn.example.other.example/a.png", false),
        ("https://cdn.example@other.example/a.png", false),
        ("ftp://cdn.example/a.png", false),
    ] {
        let expected = Vec::from_iter(loads.then(|| Effect::LoadImage(url(address))));
        assert_eq!(card("Image", address, Theme::DARK).card.take_effects(), expected, "{address}");
    }
}

#[test]
fn a_click_loads_an_image_and_a_failure_can_be_tried_again() {
    let address = url("https://other.example/a.png");
    let mut screen = card("Image", address.as_str(), Theme::DARK);
    assert_eq!(screen.text(), "▨ Image (other.example)\n");
    screen.click("Image");
    screen.card.set_image(&address, &Picture::decode(b"<html>"));
    assert!(screen.text().contains("not a PNG"));
    screen.click("Image");
    assert_eq!(screen.card.take_effects(), vec![Effect::LoadImage(address.clone()); 2]);

    screen.card.set_image(&address, &Picture::decode(&red_png()));
    let (buffer, _) = screen.draw();
    assert!(screen.card.is_focused());
    let red = buffer.area.positions().filter(|&at| buffer[at].bg == Color::Rgb(255, 0, 0));
    let red: Vec<_> = red.collect();
    assert_eq!((red.len(), red[0].x), (8 * 4 * 9, 1), "a square, clear of the first column");
}

#[test]
fn what_cannot_be_shown_opens_outside_and_other_schemes_are_inert() {
    let address = "https://cdn.example/a";
    for (kind, theme) in
        [("Video", Theme::DARK), ("AudioPlayer", Theme::DARK), ("Image", Theme::PLAIN)]
    {
        let mut screen = card(kind, address, theme);
        screen.click(kind);
        assert_eq!(screen.card.take_effects(), [Effect::OpenUrl(url(address))]);

        let mut screen = card(kind, "javascript:alert(1)", theme);
        screen.click(kind);
        assert!(screen.card.take_effects().is_empty() && screen.text().contains("javascript:"));
    }
}

/// Answers `count` requests, and returns its address.
pub(crate) fn serve(count: usize) -> std::io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let port = listener.local_addr()?.port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take(count) {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = match head[0].split(' ').nth(1) {
                Some("/red") => ("200 OK".into(), red_png()),
                Some("/moved") => ("302 Found\r\nLocation: /red".into(), vec![]),
                Some("/away") => {
                    (format!("302 Found\r\nLocation: http://localhost:{port}/red"), vec![])
                }
                _ => ("200 OK".into(), vec![0; 11 << 20]),
            };
            let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\n");
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    Ok(format!("http://127.0.0.1:{port}"))
}

#[tokio::test]
async fn a_fetch_stays_at_its_origin_and_within_its_size() {
    let server = serve(4).unwrap();
    let fetch = async |path| {
        media::fetch(url(&format!("{server}{path}"))).await.map(drop).map_err(|it| it.to_string())
    };
    assert_eq!(fetch("/moved").await, Ok(()));
    assert_eq!(fetch("/away").await, Err("the server answered 302 Found".into()));
    assert_eq!(fetch("/huge").await, Err("it is over 10 MiB".into()));
}
