"""The names that faultlens uses, but that their libraries do not promise. Run these before raising a cap."""

import inspect

import pytest

pytestmark = pytest.mark.slow


def test_bentoml_saves_a_model_into_a_store_of_our_choice(tmp_path):
    import bentoml
    from bentoml._internal.models import ModelStore

    with bentoml.models.create("pumps:v0001", _model_store=ModelStore(tmp_path)):
        pass
    assert (tmp_path / "pumps" / "v0001" / "model.yaml").is_file()


def test_bentoml_gives_a_services_application_with_its_middleware():
    import bentoml

    service = bentoml.Service("empty", config={"metrics": {"enabled": False}}, inner=type("Empty", (), {}))
    assert all(inspect.isclass(each.cls) for each in service.to_asgi(True).user_middleware)


def test_bentoml_can_be_made_to_ask_again_whether_it_may_track():
    from bentoml._internal.utils.analytics.usage_stats import do_not_track

    do_not_track.cache_clear()
    assert do_not_track()


def test_prefect_has_a_server_to_embed_and_queues_to_drain():
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.server.api.server import create_app

    assert {"ephemeral", "webserver_only"} <= inspect.signature(create_app).parameters.keys()
    assert all(
        "timeout" in inspect.signature(each.drain_all).parameters for each in (EventsWorker, APILogWorker)
    )
