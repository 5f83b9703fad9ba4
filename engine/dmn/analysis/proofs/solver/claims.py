"""Each claim as a formula. `counterexamples.is_true` says the same of one call."""

from collections.abc import Sequence

from dmn.analysis.dependencies import decision_of
from dmn.analysis.proofs import claims as c
from dmn.analysis.proofs.counterexamples import asks_for_result, row_of
from dmn.analysis.proofs.solver.comparisons import same
from dmn.analysis.proofs.solver.facts import SymbolicFacts
from dmn.analysis.proofs.solver.formulas import Cond, agree, all_of, any_of, both, either, no
from dmn.analysis.proofs.solver.models import ModelEncoding
from dmn.analysis.proofs.solver.tables import TableEncoding
from dmn.feel.messages import shortened


def encode_claim(claim: c.Claim, models: Sequence[ModelEncoding], facts: SymbolicFacts) -> Cond:
    model = models[claim.side]
    env = model.env
    match claim:
        case c.AllOf(parts):
            return all_of(encode_claim(operand, models, facts) for operand in parts)
        case c.AnyOf(parts):
            return any_of(encode_claim(operand, models, facts) for operand in parts)
        case c.Not(operand):
            return no(encode_claim(operand, models, facts))
        case c.Condition(text):
            return model.condition(text, f"`{shortened(text)}`").surely
        case c.SentAs(path, family):
            return facts.is_sent_as(claim.side, path, family)
        case c.Breaks(index):
            return _breaks(model, index)
        case c.Fails(None):
            return model.result.error
        case c.Fails(str(decision)):
            part = decision_of(model.model, decision)
            return both(no(model.stopped_before(part)), model.value(part).error)
        case c.Held(index):
            return any_of(model.holds) if index is None else model.holds[index]
        case c.Gives(result, held):
            gives = both(no(model.result.error), same(env, model.result, env.constant(result)))
            return gives if held is None else both(gives, agree(any_of(model.holds), held))
        case c.Differs():
            return _differs(*models)
        case c.Matches() | c.RuledOut() | c.Fires() | c.NoMatch() | c.Disagree() | c.BadOutput():
            part = decision_of(model.model, claim.decision)
            if (stopped := model.stopped_before(part)) is True:
                return False
            table = model.table(part)
            if isinstance(claim, c.Fires):
                return both(no(stopped), no(model.value(part).error), table.fires[row_of(table.compiled, claim.rule)])
            return both(no(stopped), no(table.unread), _of_table(claim, table))
    raise TypeError(claim)


def _breaks(model: ModelEncoding, index: int) -> Cond:
    guarantee = model.model.definitions.guarantees[index]
    title = f"Guarantee {shortened(guarantee.name) or index + 1}"
    when = model.condition(guarantee.when, title, guarantee=index, field="when")
    then = model.condition(guarantee.then, title, guarantee=index, field="then")
    undecided = both(no(when.negated().surely), no(asks_for_result(model.model, guarantee) and model.result.error))
    return both(either(when.surely, undecided), no(then.surely))


def _differs(one: ModelEncoding, other: ModelEncoding) -> Cond:
    queues = sorted({hold.queue for model in (one, other) for hold in model.model.definitions.holds})
    unequal = [no(same(one.env, one.result, other.result))]
    unequal += [one.approvals(queue) != other.approvals(queue) for queue in queues]
    unequal.append(both(no(any_of(one.holds)), no(agree(one.matched, other.matched))))
    fails, other_fails = one.result.error, other.result.error
    return either(no(agree(fails, other_fails)), both(no(fails), no(other_fails), any_of(unequal)))


def _of_table(claim: c.OfTable, table: TableEncoding) -> Cond:
    if isinstance(claim, c.NoMatch):
        return all_of(table.ruled_out(row) for row in range(len(table.matches)))
    row = row_of(table.compiled, claim.rule)
    if isinstance(claim, c.RuledOut):
        return table.ruled_out(row)
    if isinstance(claim, c.Matches):
        cells = zip(table.compiled.inputs, table.cells[row], strict=True)
        return all_of(cell.yes for column, cell in cells if claim.column in (None, column.id))
    if isinstance(claim, c.Disagree):
        other = row_of(table.compiled, claim.other)
        one, two = table.conclusion(row), table.conclusion(other)
        differ = no(same(table.env, one, two))
        return both(table.matches[row], table.matches[other], no(one.error), no(two.error), differ)
    raw, typed = table.output(row, [column.id for column in table.compiled.outputs].index(claim.column))
    return both(table.matches[row], no(raw.error), typed.error)
