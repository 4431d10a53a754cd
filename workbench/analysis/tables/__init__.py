"""Findings laid out as tables, the same on the Personas screen, on the command line and in a report."""

from workbench.analysis.tables.comparisons import agreement, side_by_side, wordings
from workbench.analysis.tables.personas import dependence, helps, missing, shifts
from workbench.analysis.tables.plain import default_persona, tracking

BY_MODEL = {
    "gaps": default_persona,
    "tracking": tracking,
    "shifts": shifts,
    "causes": dependence,
    "helps": helps,
    "wording": wordings,
    "missing": missing,
}
OVERALL = {"compare": side_by_side, "agreement": agreement}
