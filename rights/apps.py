from django.apps import AppConfig


class RightsConfig(AppConfig):
    name = "rights"

    def ready(self) -> None:
        from approvals import kinds
        from rights import reviews

        kinds.register(reviews.KIND, reviews.HeldReview())
