//! A client of Google Cloud Storage, from the Hadoop connector's settings and Google's own variables.

use std::{env, io};

use object_store::gcp::{GoogleCloudStorage, GoogleCloudStorageBuilder, GoogleConfigKey as Key};

use super::client::{TIMEOUT, environment, failure, retries, runs_at};
use crate::Properties;

const KEY_FILE_SETTINGS: [&str; 2] =
    ["google.cloud.auth.service.account.json.keyfile", "fs.gs.auth.service.account.json.keyfile"];

const CREDENTIALS: [Key; 4] =
    [Key::ServiceAccount, Key::ServiceAccountKey, Key::ApplicationCredentials, Key::SkipSignature];

pub(super) fn connect(bucket: &str, settings: &Properties) -> io::Result<GoogleCloudStorage> {
    let mut options = environment::<Key>("GOOGLE_");
    let key_files = KEY_FILE_SETTINGS.iter().filter_map(|name| settings.get(*name));
    options.extend(key_files.map(|file| (Key::ServiceAccount, file.clone())));
    if settings.get("fs.gs.auth.type").is_some_and(|kind| kind == "UNAUTHENTICATED") {
        options.push((Key::SkipSignature, "true".into()));
    }
    options.extend(
        settings.get("fs.gs.storage.root.url").map(|url| (Key::BaseUrl, url.trim_end_matches('/').into())),
    );

    let login = env::home_dir().map(|home| home.join(".config/gcloud/application_default_credentials.json"));
    let is_given =
        options.iter().any(|(key, _)| CREDENTIALS.contains(key)) || login.is_some_and(|file| file.exists());
    if !is_given && !runs_at("google") && env::var_os("GCE_METADATA_HOST").is_none() {
        return Err(io::Error::other(
            "there are no credentials for Google Cloud Storage. Name a key file in GOOGLE_APPLICATION_CREDENTIALS \
             or fs.gs.auth.service.account.json.keyfile, or run `gcloud auth application-default login`",
        ));
    }
    let builder = GoogleCloudStorageBuilder::new()
        .with_bucket_name(bucket)
        .with_retry(retries(settings.get("fs.gs.http.max.retry").map(String::as_str))?)
        .with_config(Key::Client(TIMEOUT.0), TIMEOUT.1);
    options
        .into_iter()
        .fold(builder, |builder, (key, value)| builder.with_config(key, value))
        .build()
        .map_err(failure)
}
