import pytest

from toolscreen.settings import Settings, SettingsError


@pytest.fixture
def config(tmp_path):
    return tmp_path / "settings.yaml"


def test_a_flag_beats_a_variable_which_beats_the_file(config, monkeypatch):
    config.write_text("broker: file:1\ntopic_prefix: file\nprocesses: 3\n")
    monkeypatch.setenv("TOOLSCREEN_CONFIG", str(config))
    monkeypatch.setenv("TOOLSCREEN_BROKER", "variable:1")
    monkeypatch.setenv("TOOLSCREEN_TOPIC_PREFIX", "variable")
    settings = Settings.load(broker="flag:1", processes=None)
    assert (settings.broker, settings.topic_prefix, settings.processes) == ("flag:1", "variable", 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_it_was_typed(config, encoding):
    config.write_bytes(
        "sasl_mechanism: PLAIN\r\nsasl_username: no\r\nsasl_password: 0123\r\ngroup:\r\n".encode(encoding)
    )
    settings = Settings.load(config)
    assert (settings.sasl_username, settings.sasl_password.get_secret_value()) == ("no", "0123")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("brokr: hidden", "unknown setting 'brokr', did you mean 'broker'"),
        ("broker: http://hidden", "give HOST:PORT"),
        ("sasl_password: hidden", "need sasl_mechanism"),
        ("sasl_mechanism: PLAIN\nsasl_password: hidden", "PLAIN needs sasl_username"),
        ("sasl_mechanism: OAUTHBEARER", "needs oauth_token_file"),
        ("processes: hidden", "TOOLSCREEN_PROCESSES"),
        ('tls: true\nsasl_password: "hidden', r"not valid YAML \(line 2\)"),
        ("hidden", "name: value"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(config, text, message):
    config.write_text(text)
    with pytest.raises(SettingsError, match=message) as raised:
        Settings.load(config)
    assert "hidden" not in str(raised.value)
