"""Check a file as publishing does: test cases, gaps, overlaps, rules that never win, holds and guarantees."""

from argparse import ArgumentParser, Namespace

import dmn
from dmn import jsontext
from dmn.analysis import Finding, analyze, prove_guarantees, publish_checks
from dmn.commands import files


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file")
    parser.add_argument("--json", action="store_true", help="print the findings as one JSON object")
    parser.add_argument("--seconds", type=float, default=60, help="the time to spend at most; by default 60")


def run(arguments: Namespace) -> int:
    [model] = files.models(arguments.layout, arguments.file)
    findings = analyze(model, seconds=arguments.seconds)
    outputs = [one for one in findings if one.kind == "output" and one.severity == "error"]
    explained = {(rule, one.column) for one in outputs for rule in one.rules}
    problems = [one for one in publish_checks.problems(model) if (one.place.rule, one.place.column) not in explained]
    results = prove_guarantees(model, seconds=arguments.seconds) if model.definitions.guarantees else []
    broken = [
        Finding(kind="guarantee", severity="error", message=one.message, rules=one.rules, example=one.example)
        for one in results
        if one.status != "proved"
    ]
    findings = sorted([*map(_as_finding, problems), *broken, *findings], key=lambda one: one.severity != "error")
    if arguments.json:
        print(jsontext.write({"findings": findings, "guarantees": results}).decode())
    else:
        for finding in findings:
            print(f"{finding.severity}: {finding.message}")
            if finding.example is not None:
                print(f"  example: {jsontext.write(finding.example).decode()}")
        print(*(one.message for one in results if one.status == "proved"), _summary(findings), sep="\n")
    return int(any(finding.severity == "error" or finding.needs_confirming for finding in findings))


def _as_finding(problem: dmn.Problem) -> Finding:
    place = problem.place
    return Finding(
        kind="problem",
        severity=problem.severity,
        message=str(problem),
        decision=place.decision,
        rules=[place.rule] if place.rule else [],
        column=place.column,
        hold=place.hold,
    )


def _summary(findings: list[Finding]) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    summary = f"Findings: {len(findings):,}. Errors among them: {errors:,}." if findings else "No findings."
    if any(finding.needs_confirming for finding in findings):
        summary += " The check for overlaps did not finish, which a publisher would have to confirm."
    return summary
