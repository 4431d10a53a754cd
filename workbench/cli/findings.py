"""The findings about datasets, as text and as JSON."""

from dataclasses import asdict
from textwrap import shorten
from typing import Any

from workbench.association import describe
from workbench.association.compare.describe import differences
from workbench.association.results import Findings, Result
from workbench.association.sheets import Sheet
from workbench.cli.output import print_table, public, say
from workbench.display import interval, p_value, signed


def findings_json(findings: Findings) -> dict[str, Any]:
    return {
        "datasets": [
            {
                "name": d.name,
                "rows": d.tally.read,
                "fields": d.fields,
                "examined": d.examined,
                "mentioning": d.mentioning,
            }
            | asdict(d.tally)
            for d in findings.datasets
        ],
        "results": public(findings.results),
        "differences": public(findings.differences),
        "encoder_results": public(findings.encoder_results),
        "leans": public(findings.leans),
        "encoder": findings.encoder,
    }


def _cells(result: Result) -> list[str]:
    figures = [
        signed(result.effect_size),
        interval(result.ci_low, result.ci_high),
        p_value(result.p_adjusted),
    ]
    shown = [""] * 3 if result.untestable else figures
    return [result.dimension, *shown, f"{result.rows_x:,} / {result.rows_y:,}", describe.brief(result)]


def print_findings(findings: Findings) -> None:
    for coverage in findings.datasets:
        say(f"{coverage.name} ({', '.join(coverage.fields)}): {describe.tally(coverage)}\n")
        results = [result for result in findings.results if result.dataset == coverage.name]
        print_table(
            ["dimension", "d", "95% interval", "adj. p", "rows X / Y", "verdict"], map(_cells, results)
        )
        said = set()
        for result in results:
            if result.other_language in said:
                continue
            if result.other_language:
                said.add(result.other_language)
                say(f"\n{describe.finding(result)}")
                continue
            say(f"\n{result.dimension}: {describe.finding(result)}")
            leans = [
                describe.lean_finding(lean, result.labels)
                for lean in findings.leans
                if lean.key == result.key
            ]
            for line in describe.context(result) + leans:
                say(f"  {line}")
        say()
    if findings.differences:
        print_sheet(differences(findings))


def print_sheet(sheet: Sheet) -> None:
    for sentence in sheet.summary:
        say(sentence)
    groups: list[tuple[str, list[list[str]]]] = [("", [])]
    for line in sheet.lines:
        if isinstance(line, str):
            groups.append((line, []))
        else:
            groups[-1][1].append(
                [" ", line.label, line.figure, shorten(line.text[:999], 110, placeholder="…")]
            )
    for heading, rows in groups:
        if rows:
            say(f"\n{heading}".rstrip())
            print_table(rows[0], rows[1:])
