use super::*;
use crate::domain::RunStatus::*;

type Action = fn(&mut Life) -> Result<Vec<&'static str>>;

const CLAIM: Action = |life| life.give(RunInput::Claim);
const TYPE: Action = Life::type_a_word;
const COMPLETE: Action = |life| life.change(completion());
const FAIL: Action = |life| life.change(Change::Fail(agent_failed()));
const HAND_BACK: Action = |life| life.change(Change::HandBack);
const ASK: Action =
    |life| life.change(Change::AskApproval(step(Effect::Write, StepStatus::WaitingApproval)));
const SEND_READ: Action =
    |life| life.change(Change::StartStep(step(Effect::Read, StepStatus::Running)));
const SEND_WRITE: Action =
    |life| life.change(Change::StartStep(step(Effect::Write, StepStatus::Running)));
const DELEGATE: Action = Life::delegate;
const CHILD_ANSWERS: Action = |life| life.end_child(Some(Ok("Yes".into())));
const APPROVE: Action = |life| life.decide(Decision::Approve);
const DENY: Action = |life| life.decide(Decision::Deny);
const CANCEL: Action = |life| life.give(RunInput::Cancel);
const LOSE_LEASE: Action = |life| life.give(RunInput::LeaseExpired);
const ABANDON: Action = |life| life.give(RunInput::Abandon(agent_failed()));
const WAIT_LONG: Action = |life| life.wait(TIMEOUTS.approval);

fn after(actions: &[Action]) -> Life {
    let mut life = Life::begin(Source::User);
    actions.iter().for_each(|action| drop(action(&mut life).unwrap()));
    life
}

#[test]
fn each_input_in_each_status() {
    let statuses: [&[Action]; 7] = [
        &[],
        &[CLAIM],
        &[CLAIM, ASK],
        &[CLAIM, DELEGATE],
        &[CLAIM, COMPLETE],
        &[CLAIM, FAIL],
        &[CANCEL],
    ];
    // A letter is the first of the new status, but that A waits for an approval, W for a child and
    // X is cancelled. A dot is no change, and ! a refusal.
    #[rustfmt::skip]
    let table = [
        //                              Q R A W C F X
        ("claim",       CLAIM,         "R . . . . . ."),
        ("complete",    COMPLETE,      "! C ! ! ! ! !"),
        ("fail",        FAIL,          "! F ! ! ! ! !"),
        ("hand back",   HAND_BACK,     "! Q ! ! ! ! !"),
        ("ask",         ASK,           "! A ! ! ! ! !"),
        ("delegate",    DELEGATE,      "! W ! ! ! ! !"),
        ("approve",     APPROVE,       "! ! Q ! ! ! !"),
        ("deny",        DENY,          "! ! Q ! ! ! !"),
        ("child ends",  CHILD_ANSWERS, ". . ! Q . . ."),
        ("cancel",      CANCEL,        "X X X X . . ."),
        ("lose lease",  LOSE_LEASE,    ". Q . . . . ."),
        ("abandon",     ABANDON,       "F . F F . . ."),
        ("wait long",   WAIT_LONG,     "F . F . . . ."),
    ];
    for (name, action, expected) in table {
        let found = statuses.map(|history| {
            let mut life = after(history);
            let before = life.run.clone();
            match (action(&mut life), life.run.status) {
                (Err(_), _) => "!",
                (Ok(events), _) if events.is_empty() && life.run == before => ".",
                (_, Queued) => "Q",
                (_, Running) => "R",
                (_, WaitingApproval) => "A",
                (_, WaitingChild) => "W",
                (_, Completed) => "C",
                (_, Failed) => "F",
                (_, Cancelled) => "X",
                (_, Pending | Merged) => unreachable!("only a command that has no run is so"),
            }
        });
        assert_eq!(found.join(" "), expected, "{name}");
    }
}

#[test]
fn what_a_client_is_told() {
    let table: [(&[Action], Action, &[&str]); 9] = [
        (&[], CLAIM, &["run.started"]),
        (&[CLAIM, TYPE], COMPLETE, &["run.completed"]),
        (&[CLAIM], LOSE_LEASE, &[]),
        (&[CLAIM, TYPE], LOSE_LEASE, &["draft.discarded"]),
        (&[CLAIM, TYPE], ASK, &["draft.discarded", "step.started", "approval.requested"]),
        (&[CLAIM, ASK], APPROVE, &["approval.resolved"]),
        (&[CLAIM, ASK], DENY, &["approval.resolved", "step.finished"]),
        (&[CLAIM, TYPE, SEND_READ], CANCEL, &["step.finished", "ui.discarded", "run.cancelled"]),
        (&[CLAIM, DELEGATE], CHILD_ANSWERS, &["step.finished"]),
    ];
    for (row, (history, action, events)) in table.into_iter().enumerate() {
        assert_eq!(action(&mut after(history)).unwrap(), events, "row {row}");
    }
}

#[test]
fn why_a_run_fails_and_whether_it_may_be_asked_again() {
    use FailureCode::*;
    const DONE: Action =
        |life| life.change(answered(life.run.open_steps[0].clone(), Outcome::Data));
    const REFUSED: Action =
        |life| life.change(answered(life.run.open_steps[0].clone(), Outcome::Refused));
    const CHILD_IN_DOUBT: Action =
        |life| life.end_child(Some(Err(RunError::outcome_unknown("pay", None))));
    let table: [(&[Action], FailureCode, bool); 10] = [
        (&[WAIT_LONG], QueueExpired, true),
        (&[CLAIM, ASK, WAIT_LONG], ApprovalExpired, true),
        (&[CLAIM, LOSE_LEASE, CLAIM, LOSE_LEASE, CLAIM, LOSE_LEASE], WorkerLost, true),
        (&[CLAIM, SEND_WRITE, LOSE_LEASE], OutcomeUnknown, false),
        (&[CLAIM, SEND_WRITE, HAND_BACK], OutcomeUnknown, false),
        (&[CLAIM, SEND_WRITE, COMPLETE], OutcomeUnknown, false),
        (&[CLAIM, DELEGATE, CHILD_IN_DOUBT], OutcomeUnknown, false),
        (&[CLAIM, SEND_WRITE, DONE, FAIL], AgentFailed, false),
        (&[CLAIM, SEND_WRITE, REFUSED, FAIL], AgentFailed, true),
        (&[CLAIM, SEND_READ, DONE, FAIL], AgentFailed, true),
    ];
    for (row, (history, code, retryable)) in table.into_iter().enumerate() {
        let error = after(history).error().map(|error| (error.code, error.retryable));
        assert_eq!(error, Some((code, retryable)), "row {row}");
    }
}

#[test]
fn an_approval_closes_at_its_time_although_nothing_has_swept_it() {
    let mut life = after(&[CLAIM, ASK]);
    life.now += TIMEOUTS.approval;
    assert!(matches!(APPROVE(&mut life), Err(Error::ApprovalClosed)));
}

#[test]
fn a_decision_brings_the_roles_of_that_moment_and_a_person_who_waits() {
    let mut life = Life::begin(Source::Schedule);
    for action in [CLAIM, ASK] {
        action(&mut life).unwrap();
    }
    assert!(life.run.is_unattended);
    APPROVE(&mut life).unwrap();
    assert_eq!((life.run.caller.roles, life.run.is_unattended), (vec!["new".to_owned()], false));
}
