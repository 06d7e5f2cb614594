use anyhow::{Result, bail};
use clap::Subcommand;
use clap::builder::NonEmptyStringValueParser;
use surfaced_shared::Owner;
use surfaced_shared::store::{Store, StoreError, Token};

use super::print;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Print a new token. It cannot be shown again
    Create {
        #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
        user: String,
        #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
        #[arg(default_value = Owner::DEFAULT_TENANT)]
        tenant: String,
    },
    /// List the tokens: id, tenant, user and creation time
    List,
    /// Revoke a token
    Revoke {
        /// Its id, or the token itself
        token: String,
    },
}

pub(super) async fn run(store: &Store, command: Command) -> Result<()> {
    match command {
        Command::Create { user, tenant } => {
            print(store.create_token(&Owner { tenant, user }).await?)
        }
        Command::List => {
            store.tokens().await?.iter().try_for_each(|Token { id, owner, created_at }| {
                print(format!(
                    "{id}\t{}\t{}\t{}",
                    owner.tenant,
                    owner.user,
                    created_at.format("%FT%TZ")
                ))
            })
        }
        Command::Revoke { token } => match store.revoke_token(&token).await {
            Err(StoreError::NotFound) => bail!("there is no such token; see `surfaced token list`"),
            revoked => Ok(revoked?),
        },
    }
}
