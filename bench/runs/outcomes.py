"""A judgement, as a sample stores it."""

from bench.judge import Finding, Judgement
from bench.store.format import Outcome, StoredFinding


def stored_outcome(judgement: Judgement | None) -> Outcome:
    return {
        "verdict": judgement.verdict if judgement else None,
        "reason": judgement.reason if judgement else None,
        "explanation": judgement.explanation if judgement else None,
        "call": judgement.call if judgement else None,
        "api": judgement.api if judgement else None,
        "invented": judgement.invented if judgement else None,
        "suggestions": list(judgement.suggestions) if judgement else [],
        "stale": bool(judgement and judgement.stale),
        "findings": [*map(stored_finding, judgement.findings)] if judgement else [],
        "unchecked": bool(judgement and judgement.unchecked),
    }


def stored_finding(finding: Finding) -> StoredFinding:
    stored: StoredFinding = {
        "status": finding.status,
        "reason": finding.reason,
        "name": finding.name,
        "line": finding.line,
        "column": finding.column,
        "end_line": finding.end_line,
        "end_column": finding.end_column,
        "use": finding.use,
        "suggestions": list(finding.suggestions),
        "explanation": finding.explanation,
        "api": finding.api,
    }
    if finding.is_import:
        stored["is_import"] = True
    if finding.signature:
        stored["signature"] = finding.signature
    if finding.stale or finding.deprecated:
        stored["stale"], stored["deprecated"] = finding.stale, finding.deprecated
        stored["since"], stored["replacement"] = finding.since, finding.replacement
    return stored
