//! Works through one recipient's letters, for as long as the process lives.

use std::time::Duration;

use futures::future::join_all;
use surfaced_shared::store::{Letter, Recipient, Store};
use tokio::time::{sleep, timeout};

const POLL: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

pub(crate) struct Round {
    pub at_once: u16,
    /// How long one try may take.
    pub patience: Duration,
    pub tries: i32,
}

pub(crate) async fn drain<F>(
    store: &Store,
    to: Recipient<'_>,
    round: Round,
    handle: impl Fn(Letter) -> F,
) where
    F: Future<Output = anyhow::Result<()>>,
{
    let settle = async |letter: Letter| {
        let (id, tries) = (letter.id, letter.tries);
        let outcome =
            timeout(round.patience, handle(letter)).await.unwrap_or_else(|late| Err(late.into()));
        let again_in = outcome.err().and_then(|error| {
            tracing::warn!(%id, tries, gave_up = tries >= round.tries, "{to:?}: {error:#}");
            let pause = Duration::from_secs(1 << (tries - 1).clamp(0, 12)).min(LONGEST_PAUSE);
            (tries < round.tries).then_some(pause)
        });
        // If this fails, the letter falls due again by itself.
        let _ = store.in_time(store.settle_letter(id, again_in)).await;
    };
    loop {
        let taken = store.in_time(store.take_letters(to, round.at_once, round.patience * 2)).await;
        match taken {
            Ok(letters) if !letters.is_empty() => {
                drop(join_all(letters.into_iter().map(&settle)).await)
            }
            _ => sleep(POLL).await,
        }
    }
}
