//! The report as CI servers read it: a suite for each agent, and a test for each case.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::report::{CaseResult, Report};

pub(super) fn write(report: &Report, file: &Path) -> Result<()> {
    let mut junit = quick_junit::Report::new("surfaced eval");
    for total in &report.summary {
        let mut suite = TestSuite::new(total.agent.as_str());
        let cases = report.cases.iter().filter(|case| case.score.agent == total.agent);
        suite.add_test_cases(cases.map(test_case));
        junit.add_test_suite(suite);
    }
    std::fs::write(file, junit.to_string()?)
        .with_context(|| format!("cannot write {}", file.display()))
}

fn test_case(case: &CaseResult) -> TestCase {
    let mut status = TestCaseStatus::success();
    if !case.passed {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(format!("{} of {} passed", case.score.passes, case.score.repeats));
        status.set_description(case.explanation().join("\n"));
    }
    let ms: u128 = case.trials.iter().map(|trial| trial.ms).sum();
    let mut test = TestCase::new(case.score.name.as_str(), status);
    test.set_classname(case.score.agent.as_str());
    test.set_time(Duration::from_millis(ms.try_into().unwrap_or(u64::MAX)));
    test
}
