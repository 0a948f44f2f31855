from starlette.responses import Response

from deltadictum_capture.ui.request import PageRequest


def show(visit: PageRequest) -> Response:
    state = visit.state
    usage = state.usage
    return visit.render(
        "dashboard",
        waiting={name: items for name, items in state.queues.items() if items},
        problems=[problem for problem in state.snapshot.problems if problem.severity == "error"],
        overall=usage.overall(),
        days=usage.per_day(),
        funnel=usage.funnel(),
        costliest=[use for use in usage.costliest(8) if use.tokens],
        recent=usage.recent(8),
    )
