"""Tells the three kinds of phase apart, and compiles the kind that combines layers."""

from __future__ import annotations

from rulenerc.compiler import program
from rulenerc.compiler.decisions.phase import compile_decisions
from rulenerc.compiler.program import CombineMethod, SourceKind
from rulenerc.compiler.rules import PhaseOutput, compile_rules
from rulenerc.compiler.scope import Scope
from rulenerc.diagnostics import did_you_mean, error
from rulenerc.syntax import tree


def compile_phase(phase: tree.Phase, scope: Scope) -> tuple[program.Phase, PhaseOutput]:
    """Compile a phase of any kind, after checking that its lines are all of that kind."""
    items = [item for item in phase.body if not isinstance(item, tree.Example | tree.Comment)]
    combines = [item for item in items if isinstance(item, tree.Combine)]
    for item in items:
        if isinstance(item, tree.Rule | tree.Keep | tree.Combine):
            if phase.over is not None:
                raise error("this cannot be used in a phase of decisions", item.at, "move it to a separate phase")
            if combines and not isinstance(item, tree.Combine):
                raise error(
                    "this cannot be in the same phase as a vote or a precedence", item.at, "move it to a separate phase"
                )
        elif phase.over is None:
            if isinstance(item, tree.Verdict):
                raise error("this is not a rule", item.at, "write a rule as: rule NAME: PATTERN -> LABEL")
            raise error(
                "a phase of decisions needs a layer to run over", item.at, f"write: phase {phase.name} over LAYER"
            )
    if phase.over is not None:
        return compile_decisions(phase, phase.over, scope)
    return _combination(phase, combines, scope) if combines else compile_rules(phase, scope)


def _combination(phase: tree.Phase, lines: list[tree.Combine], scope: Scope) -> tuple[program.Phase, PhaseOutput]:
    if phase.policy is not None:
        raise error("a phase that combines layers has no policy", phase.at, f"remove '{phase.policy}'")
    output = PhaseOutput(overlapping=False)
    ballots: dict[str | None, program.Ballot] = {}
    for line in lines:
        if line.aspect in ballots or (line.aspect != "types" and ballots.keys() - {"types"}):
            raise error(f"the {line.aspect or 'boundaries'} are already decided by an earlier line", line.at)
        voters = tuple(_voter(voter, line, scope, output) for voter in line.voters)
        ballots[line.aspect] = program.Ballot(CombineMethod(line.method), voters)
    boundaries = ballots.get("boundaries") or ballots.get(None)
    if boundaries is None:
        raise error("no line decides the boundaries", phase.at, "add: boundaries by precedence @LAYER")
    return program.CombinedPhase(phase.name, boundaries, ballots.get("types") or ballots.get(None)), output


def _voter(voter: tree.Voter, line: tree.Combine, scope: Scope, output: PhaseOutput) -> program.Voter:
    info = scope.span_source(voter.source, layer_first=True)
    if info.source.kind is SourceKind.LEXICON:
        raise error("only layers and memories can be combined", voter.at, "match the lexicon with a rule")
    by_precedence = CombineMethod(line.method) is CombineMethod.PRECEDENCE
    if by_precedence and (voter.weight != 1 or voter.label_weights):
        raise error("weights can be used only in a vote", voter.at)
    for label, _ in voter.label_weights:
        if label not in info.labels and not info.any_label:
            raise error(
                f"'{voter.source.name}' has no label '{label}'", voter.at, did_you_mean(str(label), info.labels)
            )
    output.include(info, voter.at)
    output.overlapping |= by_precedence and line.aspect != "types" and info.max_length is not None
    label_weights = tuple((str(label), weight) for label, weight in voter.label_weights)
    return program.Voter(info.source, voter.weight, label_weights)
