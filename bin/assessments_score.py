#!/usr/bin/env python3
"""Score the assessments in a PSCIS form, and size their repairs. No database is needed.

FILE is the crew's workbook (.xlsm, .xlsx or .xls), or the same fields in a CSV or a GeoPackage.
Scores and results come from the measurements. A fix or a span that the crew wrote wins over the rule's.
"""

import _fishway_venv  # noqa: F401

import json

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__)
    parser.add_argument("file", type=cli.path, metavar="FILE")
    parser.add_argument("--rates", type=cli.path, metavar="FILE", help="your copy of data-raw/rates.csv")
    parser.add_argument("--json", action="store_true", help="print a list with one entry for each row")
    args = parser.parse_args()

    from fishway.field import score_sheet
    from fishway.field.form import read_form
    from fishway.field.rates import load_rates

    form = read_form(args.file)
    rows = score_sheet.scored_rows(form.visits, load_rates(args.rates))
    print(json.dumps(rows) if args.json else score_sheet.in_words(rows, form.label))
    return 0


if __name__ == "__main__":
    cli.run(main)
