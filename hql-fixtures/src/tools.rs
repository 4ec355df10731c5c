//! Other programs that tests need, each installed into the user's cache when it is first asked for.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, io};

/// The `bin` folder of a Python environment with these packages from PyPI.
pub fn python(name: &str, packages: &[&str]) -> PathBuf {
    installed(name, packages, |folder| {
        run(Command::new("python3").args(["-m", "venv"]).arg(folder));
        run(Command::new(folder.join("bin/pip")).args(["install", "-q"]).args(packages));
    })
}

/// The `bin` folder of an environment with these packages from conda-forge.
pub fn conda(name: &str, packages: &[&str]) -> PathBuf {
    installed(name, packages, |folder| {
        let is_there = |program: &&str| Command::new(program).arg("--version").output().is_ok();
        let installer = ["micromamba", "mamba", "conda"].into_iter().find(is_there);
        let installer =
            installer.unwrap_or_else(|| panic!("installing {name} takes micromamba, mamba or conda"));
        let create = ["create", "-y", "-q", "--override-channels", "-c", "conda-forge", "-p"];
        run(Command::new(installer).args(create).arg(folder).args(packages));
    })
}

/// The folder of the jars that a version of PySpark brings.
pub fn spark_jars(version: &str) -> PathBuf {
    let python = python(&format!("pyspark-{version}"), &[&format!("pyspark=={version}")]);
    let libraries = fs::read_dir(python.join("../lib")).unwrap().next().unwrap().unwrap();
    libraries.path().join("site-packages/pyspark/jars")
}

/// A `java` that Hadoop runs on and that can run a source file: the system's, or else conda-forge's.
pub fn java() -> PathBuf {
    let modules = Command::new("java").arg("--list-modules").output().map(|output| output.stdout);
    let modules = String::from_utf8(modules.unwrap_or_default()).unwrap();
    match ["11", "17", "21"].iter().any(|version| modules.contains(&format!("jdk.compiler@{version}"))) {
        true => "java".into(),
        false => conda("java", &["openjdk=17"]).join("java"),
    }
}

/// Installs Debian's packages for the whole system, which takes root.
pub fn debian(packages: &[&str]) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let apt = |verb: &str| {
        let mut apt = Command::new("apt-get");
        apt.args(["-o", "DPkg::Lock::Timeout=600", "-qy", "--no-install-recommends", verb]);
        apt.env("DEBIAN_FRONTEND", "noninteractive");
        apt
    };
    run(&mut apt("update"));
    run(apt("install").args(packages));
}

/// Runs a program that must succeed.
#[track_caller]
pub fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let said = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&said));
}

fn installed(name: &str, packages: &[&str], install: impl FnOnce(&Path)) -> PathBuf {
    let cache =
        env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let tools = cache.join("hql/tools");
    fs::create_dir_all(&tools).unwrap();
    let lock = File::create(tools.join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();
    let (folder, wanted) = (tools.join(name), packages.join(" "));
    // Written last, so that an installation that was cut short is made again.
    let receipt = folder.join("installed");
    if !fs::read_to_string(&receipt).is_ok_and(|found| found == wanted) {
        if let Err(error) = fs::remove_dir_all(&folder) {
            assert_eq!(error.kind(), io::ErrorKind::NotFound, "{error}");
        }
        install(&folder);
        fs::write(receipt, wanted).unwrap();
    }
    folder.join("bin")
}
