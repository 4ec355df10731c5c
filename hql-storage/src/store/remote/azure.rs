//! A client of Azure's storage, from ABFS's settings and Azure's own variables.

use std::{env, io};

use object_store::azure::{AzureConfigKey as Key, MicrosoftAzure, MicrosoftAzureBuilder};

use super::client::{TIMEOUT, environment, failure, retries, runs_at};
use crate::Properties;

/// ABFS's names for settings. Each may be followed by a dot and the account's host.
const SETTINGS: [(&str, Key); 5] = [
    ("fs.azure.account.key", Key::AccessKey),
    ("fs.azure.sas.fixed.token", Key::SasKey),
    ("fs.azure.account.oauth2.client.id", Key::ClientId),
    ("fs.azure.account.oauth2.client.secret", Key::ClientSecret),
    ("fs.azure.account.oauth2.msi.tenant", Key::AuthorityId),
];

const CREDENTIALS: [Key; 9] = [
    Key::AccessKey,
    Key::SasKey,
    Key::Token,
    Key::ClientSecret,
    Key::FederatedTokenFile,
    Key::MsiEndpoint,
    Key::UseAzureCli,
    Key::UseEmulator,
    Key::SkipSignature,
];

/// `authority` is `container@account.dfs.core.windows.net`.
pub(super) fn connect(authority: &str, settings: &Properties) -> io::Result<MicrosoftAzure> {
    let host = authority.rsplit('@').next().unwrap_or_default();
    let get = |name: &str| settings.get(&format!("{name}.{host}")).or(settings.get(name)).map(String::as_str);
    let mut options = environment::<Key>("AZURE_");
    options.extend(env::var("IDENTITY_ENDPOINT").ok().map(|endpoint| (Key::MsiEndpoint, endpoint)));
    options.extend(SETTINGS.iter().filter_map(|(name, key)| Some((*key, get(name)?.to_owned()))));
    // `https://login.microsoftonline.com/TENANT/oauth2/token`
    let tenant = get("fs.azure.account.oauth2.client.endpoint").and_then(|url| url.split('/').nth(3));
    options.extend(tenant.map(|tenant| (Key::AuthorityId, tenant.to_owned())));

    if !options.iter().any(|(key, _)| CREDENTIALS.contains(key)) && !runs_at("microsoft") {
        return Err(io::Error::other(format!(
            "there are no credentials for Azure. Give them in fs.azure.account.key.{host} or in AZURE_STORAGE_ACCOUNT_KEY"
        )));
    }
    let builder = MicrosoftAzureBuilder::new()
        .with_url(format!("abfss://{authority}/"))
        .with_retry(retries(get("fs.azure.io.retry.max.retries"))?)
        .with_config(Key::Client(TIMEOUT.0), TIMEOUT.1);
    options
        .into_iter()
        .fold(builder, |builder, (key, value)| builder.with_config(key, value))
        .build()
        .map_err(failure)
}
