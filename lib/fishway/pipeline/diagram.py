"""The pipeline as a Mermaid diagram, from the phases' own declarations."""

from fishway.pipeline.declarations import LOAD, PERSIST, PHASES, RULE_PHASES
from fishway.store import layout

_START, _END = "<!-- make dag: start -->", "<!-- make dag: end -->"


def mermaid() -> str:
    """The diagram's source text."""
    lines = ["flowchart TD", '  setup(["setup"]) --> load(["load"])']
    for stage in dict.fromkeys(phase.stage for phase in RULE_PHASES):
        lines.append(f'  subgraph {stage}_stage ["{stage} stage"]')
        lines += [f'    {phase.name}(["{phase.name}"])' for phase in RULE_PHASES if phase.stage == stage]
        lines.append("  end")
    for reader in (*RULE_PHASES, PERSIST):
        for writer in PHASES.values():
            tables = "<br>".join(table for table in reader.reads if table in writer.writes)
            if tables and writer is LOAD:
                lines.append(f'  load -.-> {reader.name}_inputs[/"{tables}"/] -.-> {reader.name}')
            elif tables:
                lines.append(f'  {writer.name} -- "{tables}" --> {reader.name}')
    stored = {stage: "<br>".join(tables) for stage, tables in layout.STAGE_TABLES.items()}
    lines += [
        f'  persist(["persist"]) ==> {stage}_slice[("{stored[stage]}")]' for stage in ("barriers", "model")
    ]
    lines.append(f'  model_slice ==> totals(["upstream totals"]) ==> totals_slice[("{stored["totals"]}")]')
    return "\n".join(lines)


def with_diagram(page: str) -> str:
    """A page with the present diagram between its two marks."""
    before, _, rest = page.partition(_START)
    return f"{before}{_START}\n```mermaid\n{mermaid()}\n```\n{_END}{rest.partition(_END)[2]}"
