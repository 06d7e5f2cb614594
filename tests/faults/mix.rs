//! Every fault, in a seeded random order, each before the last has healed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal::{SIGCONT, SIGKILL, SIGSTOP, SIGTERM};
use rand::rngs::StdRng;
use rand::seq::{IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use tokio::time::sleep;

use super::rig::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    KillWorker,
    StopWorker,
    FreezeWorker,
    KillApi,
    StopApi,
    RestartRedis,
    SilenceRedis,
    CrashPostgres,
    CutPostgres,
    LoseCommits,
}

use Fault::*;

async fn cause(fault: Fault, cluster: &mut Cluster, random: &mut StdRng) {
    let worker = *cluster.workers.keys().choose(random).unwrap();
    // From well within a lease to well past it.
    let a_while = sleep(Duration::from_millis(random.random_range(0..quick_or_full(1500, 6000))));
    match fault {
        KillWorker => cluster.replace_worker(worker, SIGKILL).await,
        StopWorker => cluster.replace_worker(worker, SIGTERM).await,
        FreezeWorker => {
            cluster.workers[&worker].signal(SIGSTOP);
            a_while.await;
            cluster.workers[&worker].signal(SIGCONT);
        }
        KillApi => cluster.replace_api(SIGKILL).await,
        StopApi => cluster.replace_api(SIGTERM).await,
        RestartRedis => cluster.restart_redis(),
        SilenceRedis => {
            cluster.redis_line.silence();
            a_while.await;
            cluster.redis_line.restore();
        }
        CrashPostgres => {
            cluster.crash_postgres().await;
            cluster.recover_postgres().await;
        }
        CutPostgres => {
            cluster.postgres_line.cut();
            a_while.await;
            cluster.postgres_line.restore();
        }
        LoseCommits => cluster.postgres_line.lose_commits(10, 3),
    }
}

/// The seed fixes the faults and each client's choices. It cannot fix how they interleave.
#[tokio::test]
async fn a_random_mix_of_faults() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().expect("SEED is a number"));
    let mut random = StdRng::seed_from_u64(seed);
    // A short lease, so that more runs change hands.
    let mut cluster = Cluster::start("lease_seconds = 2").await;
    cluster.add_clients(quick_or_full(4, 24), random.random()).await;
    let mut faults = [
        KillWorker,
        StopWorker,
        FreezeWorker,
        KillApi,
        StopApi,
        RestartRedis,
        SilenceRedis,
        CrashPostgres,
        CutPostgres,
        LoseCommits,
    ];
    let (began, mut caused) = (Instant::now(), BTreeMap::<Fault, usize>::new());

    while caused.is_empty() || cluster.runs_ended() < quick_or_full(1, 5000) {
        faults.shuffle(&mut random);
        for fault in faults {
            cluster.carries_on().await;
            cause(fault, &mut cluster, &mut random).await;
            *caused.entry(fault).or_default() += 1;
        }
    }

    report(format!("seed {seed}, {} s: {caused:?}", began.elapsed().as_secs()));
    let tally = cluster.judge([]).await;
    tally.failed_only_as(&["outcome_unknown", "worker_lost"]);
    let kinds = ["command.merged", "command.pending", "command.withdrawn", "dialog.rewound"];
    assert!(tally.commands.keys().eq(kinds), "the clients left something out: {tally:?}");
    assert_ne!(cluster.forks(), 0, "the clients never forked");
}
