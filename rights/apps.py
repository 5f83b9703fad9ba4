from django.apps import AppConfig


class RightsConfig(AppConfig):
    name = "rights"

    def ready(self) -> None:
        from approvals import kinds
        from audit import states
        from rights import reviews
        from rights.models import Review

        kinds.register(reviews.KIND, reviews.ReviewKind())
        states.register(states.Tracked(Review, ["record", "decided_at"]))
