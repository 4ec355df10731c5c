//! A headless Chromium, driven through WebDriver as a user would drive it.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

use hql_fixtures::tools;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::http::agent;
use crate::serve::Served;

/// WebDriver's codes for keys. A modifier stays down until the end of the text.
pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const SHIFT: &str = "\u{e008}";
pub const CONTROL: &str = "\u{e009}";
pub const ALT: &str = "\u{e00a}";
pub const ESCAPE: &str = "\u{e00c}";
pub const DOWN: &str = "\u{e015}";

const PATIENCE: Duration = Duration::from_secs(30);

/// The browser may reach this machine only.
const FLAGS: &[&str] = &[
    "--headless",
    "--window-size=1360,1600",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

static PROGRAMS: LazyLock<[PathBuf; 2]> = LazyLock::new(|| {
    let named =
        |setting: &str, names: &[&str]| env::var_os(setting).map(PathBuf::from).or_else(|| find(names));
    let both = || {
        Some([
            named("CHROMIUM", &["chromium", "chromium-browser", "google-chrome"])?,
            named("CHROMEDRIVER", &["chromedriver"])?,
        ])
    };
    if both().is_none() && is_root() && find(&["apt-get"]).is_some() {
        tools::debian(&["chromium", "chromium-driver"]);
    }
    both().expect(
        "install the packages chromium and chromium-driver, or name them in CHROMIUM and CHROMEDRIVER",
    )
});

/// A browser takes a core and much memory.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

fn find(names: &[&str]) -> Option<PathBuf> {
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH")?));
    let mut places = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    places.find(|place| place.is_file())
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().unwrap().stdout == b"0\n"
}

pub struct Chromium {
    driver: Child,
    /// The URL of the driver's session.
    session: String,
    site: String,
    folder: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Chromium {
    pub fn at(served: &Served, scheme: &str) -> Self {
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let ([browser, driver], folder) = (&*PROGRAMS, tempfile::tempdir().unwrap());
        let mut command = Command::new(driver);
        command.arg("--port=0").env("TMPDIR", folder.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut driver = command.spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let started = lines.find(|line| line.contains("started successfully")).unwrap();
        let port = started.trim_end_matches('.').rsplit(' ').next().unwrap();
        let (session, site) =
            (format!("http://127.0.0.1:{port}/session"), format!("{scheme}://127.0.0.1:{}", served.web_port));
        let mut chromium = Self { driver, session, site, folder, _turn };

        // As root, Chromium starts only without its sandbox.
        let flags = Vec::from_iter(FLAGS.iter().chain(is_root().then_some(&"--no-sandbox")));
        let downloads = json!({ "download.default_directory": chromium.folder.path() });
        let options = json!({ "binary": browser, "args": flags, "prefs": downloads });
        let wanted = json!({
            "acceptInsecureCerts": true,
            "goog:chromeOptions": options,
            "goog:loggingPrefs": { "browser": "SEVERE" },
        });
        let opened = chromium.call("", json!({ "capabilities": { "alwaysMatch": wanted } })).unwrap();
        chromium.session += &format!("/{}", opened["sessionId"].as_str().unwrap());
        chromium
    }

    fn call(&self, command: &str, arguments: Value) -> Result<Value, String> {
        let mut response = agent().post(format!("{}{command}", self.session)).send_json(arguments).unwrap();
        let value = response.body_mut().read_json::<Value>().unwrap()["value"].take();
        if response.status().is_success() { Ok(value) } else { Err(value["message"].to_string()) }
    }

    pub fn open(&self, path: &str) {
        self.call("/url", json!({ "url": format!("{}{path}", self.site) })).unwrap();
    }

    /// The value of a JavaScript expression.
    pub fn value(&self, expression: &str) -> Value {
        self.call("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] })).unwrap()
    }

    /// Waits until some element that `selector` finds shows `words`. Any white space counts as one space.
    #[track_caller]
    pub fn sees(&self, selector: &str, words: &str) {
        let script =
            "return [...document.querySelectorAll(arguments[0])].filter((node) => node.checkVisibility())
            .map((node) => (node.innerText ?? node.textContent).replace(/\\s+/g, ' '))";
        patiently(|| {
            let texts = self.call("/execute/sync", json!({ "script": script, "args": [selector] }))?;
            let is_seen = texts.as_array().unwrap().iter().any(|text| text.as_str().unwrap().contains(words));
            if is_seen { Ok(()) } else { Err(format!("{selector} shows {texts}, and not {words:?}")) }
        });
    }

    /// Clicks the link or button of the page's content that has this text.
    #[track_caller]
    pub fn click(&self, text: &str) {
        let path = format!("//main//*[self::a or self::button][normalize-space() = '{text}']");
        self.click_found("xpath", &path);
    }

    /// Types into whatever has the focus.
    #[track_caller]
    pub fn press(&self, keys: &[&str]) {
        let element = agent()
            .get(format!("{}/element/active", self.session))
            .call()
            .unwrap()
            .body_mut()
            .read_json::<Value>();
        let command = format!("/element/{}/value", id_of(&element.unwrap()["value"]));
        self.call(&command, json!({ "text": keys.concat() })).unwrap();
    }

    #[track_caller]
    pub fn click_on(&self, selector: &str) {
        self.click_found("css selector", selector);
    }

    #[track_caller]
    fn click_found(&self, using: &str, value: &str) {
        patiently(|| {
            let element = self.call("/element", json!({ "using": using, "value": value }))?;
            self.call(&format!("/element/{}/click", id_of(&element)), json!({}))
        });
    }

    /// Waits for a download to end, and reads it.
    #[track_caller]
    pub fn downloaded(&self, name: &str) -> String {
        patiently(|| {
            std::fs::read_to_string(self.folder.path().join(name)).map_err(|error| error.to_string())
        })
    }

    pub fn prefer(&self, scheme: &str) {
        let features = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        self.call("/goog/cdp/execute", json!({ "cmd": "Emulation.setEmulatedMedia", "params": features }))
            .unwrap();
    }

    /// What the console has had since the last call: failed scripts and requests, and breaches of the content policy.
    pub fn errors(&self) -> Vec<String> {
        let entries = self.call("/se/log", json!({ "type": "browser" })).unwrap();
        entries.as_array().unwrap().iter().map(|entry| entry["message"].to_string()).collect()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        let _ = agent().delete(&self.session).call();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

fn id_of(element: &Value) -> &str {
    element.as_object().and_then(|fields| fields.values().next()?.as_str()).unwrap()
}

#[track_caller]
fn patiently<T>(attempt: impl Fn() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(reason) if began.elapsed() > PATIENCE => panic!("{reason}"),
            Err(_) => thread::sleep(Duration::from_millis(40)),
        }
    }
}
