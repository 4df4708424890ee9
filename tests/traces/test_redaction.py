import pytest

from tests.traces.shown import traces
from tracelore.redaction import for_sharing, is_credential, without_credentials


@pytest.mark.parametrize(
    "text",
    [
        "login password={} ok",
        "login db.Password: {}, retrying",
        'login {{"user": "ann", "passwd": "{} x"}}',
        "GET /cb?access_token={}&page=2",
        "Authorization: Bearer {}",
        "connect to postgres://app:{}@db/main",
        "mysqldump --password {} shop",
        "curl -u ann:{} host",
        "logged in with password {}",
        "the password is {}",
        "CREATE USER ann IDENTIFIED BY '{}'",
        "X-Api-Key: {}",
        "client_secret => {}",
        "mysql -u root -p{} shop",
        "sshpass -p {} ssh host",
        "docker login -u ann -p {} registry",
        "redis-cli -h db -a {} ping",
        "set password to {}",
        "changed the password of ann to {}",
        "card unlocked pin={}",
        '<wsse:Password Type="text">{}</wsse:Password>',
        "logowanie hasło={}",
        "登录 密码：{}，成功",
    ],
)
@pytest.mark.parametrize("secret", ["Sw0rdfish", "swordfish", "sw,ord;fish!"])
def test_credentials_are_hidden(text, secret):
    hidden = without_credentials(text.format(secret))
    assert "fish" not in hidden
    assert "sw" not in hidden.lower().replace("passw", "")
    assert without_credentials(hidden) == hidden


@pytest.mark.parametrize(
    "text",
    [
        "Failed password for root from 10.0.0.1",
        "token verified for maria",
        "token: expired",
        "password is too short",
        "password changed by ann",
        "password= user=ann",
        "reset_password",
        "tokens=12",
        "fetch https://example.org:8080/a",
        "token == 3",
        "set pin=13 high",
        "mysql -P3306 -p shop",
        "mkdir -p build",
        "sent the password to ann",
    ],
)
def test_words_about_credentials_stay(text):
    assert without_credentials(text) == text


def test_every_value_of_a_cookie_header_is_hidden():
    assert without_credentials("Cookie: theme=dark; sid=plum sent") == "Cookie: <*> sent"


def test_pages_also_hide_addresses_and_tokens_but_keep_them_apart():
    ann, bo = for_sharing("mail to ann@example.org"), for_sharing("mail to bo@example.org")
    assert "example" not in ann
    assert ann != bo
    assert "Zx9" not in for_sharing("session Zx9aQ7rTk2LmN8pWv4Ys")
    for harmless in ("78dc1847-8848-49cc-933e-9239b12c9dcf", "W_Completeren aanvraag+COMPLETE"):
        assert for_sharing(harmless) == harmless
    assert all(map(is_credential, ["db.password", "db_pass", "smtp.pass", "user_pw", "card_pin"]))
    assert not any(map(is_credential, ["tokens", "pass", "first_pass", "pin", "signature"]))


def test_no_credential_names_an_event_of_a_table(read):
    log = read("a.csv", "case,event\n1,login password=Sw0rdfish\n1,login password=hunter2\n")
    assert log.propositions == ("login password=<*>",)
    assert len(traces(log)[0].split('" "')) == 2
