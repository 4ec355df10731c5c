//! A client of S3, or of a store like it, from S3A's settings and the places where AWS's own tools look.

use std::path::PathBuf;
use std::{env, fs, io};

use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key, resolve_bucket_region};
use object_store::{ClientConfigKey, ClientOptions};

use super::client::{TIMEOUT, environment, failure, retries, runs_at};
use super::waiting::wait;
use crate::Properties;

type Options = Vec<(Key, String)>;

/// S3A's names for settings that mean the same to the client.
const SETTINGS: [(&str, Key); 5] = [
    ("access.key", Key::AccessKeyId),
    ("secret.key", Key::SecretAccessKey),
    ("session.token", Key::Token),
    ("endpoint.region", Key::Region),
    ("requester.pays.enabled", Key::RequestPayer),
];

const CREDENTIALS: [Key; 3] = [Key::AccessKeyId, Key::SecretAccessKey, Key::Token];

/// What names a role of the process's own.
const ROLES: [Key; 3] =
    [Key::WebIdentityTokenFile, Key::ContainerCredentialsRelativeUri, Key::ContainerCredentialsFullUri];

/// The `fs.s3a.*` settings as one bucket sees them.
struct Settings<'a> {
    all: &'a Properties,
    bucket: &'a str,
}

impl Settings<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        let own = self.all.get(&format!("fs.s3a.bucket.{}.{name}", self.bucket));
        own.or(self.all.get(&format!("fs.s3a.{name}")))
            .map(|value| value.trim())
            .filter(|value| !value.is_empty())
    }

    fn is_off(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.eq_ignore_ascii_case("false"))
    }
}

pub(super) fn connect(bucket: &str, all: &Properties) -> io::Result<AmazonS3> {
    let settings = Settings { all, bucket };
    let mut options = Options::new();
    for layer in [profile()?, environment("AWS_"), from_settings(&settings)?] {
        // A key from one place must not be sent with a token from another.
        if layer.iter().any(|(key, _)| CREDENTIALS[..2].contains(key) || ROLES.contains(key)) {
            options.retain(|(key, _)| !CREDENTIALS.contains(key));
        }
        options.extend(layer);
    }
    check_credentials(&settings, &options)?;

    let last =
        |keys: &[Key]| options.iter().rfind(|(key, _)| keys.contains(key)).map(|(_, value)| value.clone());
    let mut builder = AmazonS3Builder::new()
        .with_bucket_name(bucket)
        .with_retry(retries(settings.get("retry.limit"))?)
        .with_config(Key::Client(TIMEOUT.0), TIMEOUT.1);
    match (last(&[Key::S3Endpoint]).or(last(&[Key::Endpoint])), last(&[Key::Region, Key::DefaultRegion])) {
        (Some(endpoint), _) if endpoint.starts_with("http://") => {
            builder = builder.with_config(Key::Client(ClientConfigKey::AllowHttp), "true");
        }
        (None, None) => {
            let region =
                async { resolve_bucket_region(bucket, &ClientOptions::new()).await.map_err(failure) };
            builder = builder.with_region(wait(region)?);
        }
        _ => {}
    }
    options
        .into_iter()
        .fold(builder, |builder, (key, value)| builder.with_config(key, value))
        .build()
        .map_err(failure)
}

fn check_credentials(settings: &Settings, options: &Options) -> io::Result<()> {
    let is_given = |key: &Key| CREDENTIALS.contains(key) || ROLES.contains(key) || *key == Key::SkipSignature;
    let names_instance =
        settings.get("aws.credentials.provider").is_some_and(|classes| classes.contains("Instance"));
    let may_ask =
        !env::var("AWS_EC2_METADATA_DISABLED").is_ok_and(|value| value.eq_ignore_ascii_case("true"));
    if options.iter().any(|(key, _)| is_given(key)) || (may_ask && (names_instance || runs_at("amazon"))) {
        return Ok(());
    }
    Err(io::Error::other(
        "there are no credentials for S3. Give them in fs.s3a.access.key and fs.s3a.secret.key, in \
         AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in ~/.aws/credentials",
    ))
}

fn from_settings(settings: &Settings) -> io::Result<Options> {
    if settings.get("assumed.role.arn").is_some() {
        return Err(io::Error::other(
            "fs.s3a.assumed.role.arn is not supported; give the role's temporary keys",
        ));
    }
    let given = SETTINGS.iter().filter_map(|(name, key)| Some((*key, settings.get(name)?.to_owned())));
    let mut options: Options = given.collect();
    let provider = settings.get("aws.credentials.provider").and_then(|classes| classes.split(',').next());
    if provider.is_some_and(|class| class.contains("Anonymous")) {
        options.push((Key::SkipSignature, "true".into()));
    }
    if let Some(endpoint) = settings.get("endpoint").filter(|endpoint| *endpoint != "s3.amazonaws.com") {
        let usual = if settings.is_off("connection.ssl.enabled") { "http" } else { "https" };
        let (scheme, host) = endpoint.split_once("://").unwrap_or((usual, endpoint));
        let is_hosted = settings.is_off("path.style.access");
        let bucket = if is_hosted { format!("{}.", settings.bucket) } else { String::new() };
        options.push((Key::S3Endpoint, format!("{scheme}://{bucket}{host}")));
        options.push((Key::VirtualHostedStyleRequest, is_hosted.to_string()));
        // The region is part of a signature, and `s3.eu-west-1.amazonaws.com` names it.
        let region = host.strip_suffix(".amazonaws.com").and_then(|rest| rest.rsplit('.').next());
        let region =
            region.map(|region| region.trim_start_matches("s3-")).filter(|region| region.contains('-'));
        options.splice(..0, region.map(|region| (Key::Region, region.to_owned())));
    }
    options.extend(encryption(settings)?);
    Ok(options)
}

fn encryption(settings: &Settings) -> io::Result<Options> {
    let algorithm = settings.get("encryption.algorithm").or(settings.get("server-side-encryption-algorithm"));
    let key = settings.get("encryption.key").or(settings.get("server-side-encryption.key"));
    let (kind, key_option) = match algorithm {
        None => return Ok(Vec::new()),
        Some("AES256") => ("AES256", None),
        Some("SSE-KMS") => ("aws:kms", Some("sse_kms_key_id")),
        Some("DSSE-KMS") => ("aws:kms:dsse", Some("sse_kms_key_id")),
        Some("SSE-C") => ("sse-c", Some("sse_customer_key_base64")),
        Some(other) => return Err(io::Error::other(format!("the encryption {other} is not supported"))),
    };
    let named = [("server_side_encryption", kind)].into_iter().chain(key_option.zip(key));
    named.map(|(name, value)| Ok((name.parse().map_err(failure)?, value.to_owned()))).collect()
}

/// The keys, region and endpoint of the profile that `AWS_PROFILE` names, or of the default one.
fn profile() -> io::Result<Options> {
    let named = env::var("AWS_PROFILE").ok().filter(|name| !name.is_empty());
    let name = named.as_deref().unwrap_or("default");
    let mut options = Options::new();
    for (variable, file) in [("AWS_CONFIG_FILE", "config"), ("AWS_SHARED_CREDENTIALS_FILE", "credentials")] {
        let path = env::var_os(variable)
            .map(PathBuf::from)
            .or(env::home_dir().map(|home| home.join(".aws").join(file)));
        let text = path.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
        let mut is_inside = false;
        for line in text.lines() {
            if let Some(section) = line.strip_prefix('[').and_then(|line| line.split(']').next()) {
                is_inside = section.trim_start_matches("profile ").trim() == name;
            } else if let Some((key, value)) = line.split_once('=').filter(|_| is_inside) {
                options.extend(key.trim_end().parse().ok().map(|key| (key, value.trim().to_owned())));
            }
        }
    }
    let has_keys =
        |options: &Options| options.iter().any(|(key, _)| CREDENTIALS.contains(key) || ROLES.contains(key));
    // To go on with whatever else is found would be to act as somebody else.
    if named.is_some() && !has_keys(&options) && !has_keys(&environment("AWS_")) {
        let reason = format!(
            "the profile {name} has no keys; `aws configure export-credentials --format env` gives them"
        );
        return Err(io::Error::other(reason));
    }
    Ok(options)
}
