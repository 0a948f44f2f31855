import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deltadictum_capture.redaction import find_secret, redact, scrub

# Tokens are put together here, so that secret scanners find none in the repository.
BODY = "q7Zk2Lm9Xw4Rt8Vb1Nc6Hy3Jd5Fg0PsAe2Ui7Oo4"
HEX = "9f3c1a7be02d48c6a5f17e3b90d2c4e8"
PREFIXES = """
    ghp_ gho_ ghs_ github_pat_11 glpat- sk- sk-ant-api03- sk-proj- sk_live_ rk_test_ whsec_ xoxb-12-
    xapp-1- AIza ya29. GOCSPX- npm_ pypi-AgE hf_ SG. shpat_ dop_v1_ hvs. dckr_pat_ lin_api_ gsk_
    sbp_ glsa_ ATATT tskey-auth- hooks.slack.com/services/T01/B02/
"""
TOKENS = [prefix + BODY for prefix in PREFIXES.split()] + [
    "AKIA" + BODY[:16].upper(),
    "SK" + HEX,
    "dapi" + HEX,
    f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{BODY}",
    f"1234567890:AA{BODY[:33]}",
]

# `§` stands for the secret.
PLACES = r"""
DB_PASSWORD=§ npm start
export PGPASSWORD='§'; psql
MYSQL_PWD=§ mysql
DB_PASS=§
docker run -e POSTGRES_PASSWORD=§ postgres
docker run -e "API_TOKEN=§" app
AWS_SECRET_ACCESS_KEY=§ aws s3 ls
aws_secret_access_key = §
aws configure set aws_secret_access_key §
npm config set //registry.example.com/:_authToken §
//registry.example.com/:_authToken=§
ENV API_KEY §
$env:API_KEY = "§"
mvn -Ddb.password=§ test
helm install app --set auth.password=§
kubectl create secret generic db --from-literal=password=§
Server=db;User Id=sa;Password=§
{"user": "a", "password": "§"}
curl -d "{\"clientSecret\":\"§\"}" example.com
{'api_key': '§'}
  password: §
client_secret: "§" # staging
password: str = "§"
const apiKey = '§';
:password => "§"
os.environ["API_TOKEN"] = "§"
os.environ.setdefault("API_TOKEN", "§")
<password>§</password>
<add key="ApiKey" value="§" />
deploy --token § --force
deploy --password=§
deploy --api-key "§"
keytool -list -storepass § -keystore a.jks
run(["deploy", "--token", "§"])
mysql -u root -p§ shop
mysqldump -h db -p'§' shop
docker login -u me -p § registry.example.com
az login --service-principal -u app -p §
sshpass -p § ssh host
redis-cli -h cache -a § ping
mongosh -u admin -p §
sqlcmd -S db -U sa -P §
ldapsearch -D cn=admin -w §
unzip -P § a.zip
openssl pkcs12 -export -passout pass:§
htpasswd -bc users admin §
curl -u admin:§ https://example.com
curl -sSu 'admin:§' https://example.com
curl --user=admin:§ https://example.com
curl -H "Authorization: Bearer §" https://example.com
curl -H 'authorization: Basic §' https://example.com
{"Authorization": "token §"}
curl -H "X-Api-Key: §" https://example.com
curl -H "PRIVATE-TOKEN: §" https://example.com
curl -H "Cookie: sid=§" https://example.com
git clone https://me:§@example.com/a.git
DATABASE_URL=postgres://app:§@db:5432/shop
redis://:§@cache
app:§@tcp(db:3306)/shop
curl 'https://example.com/?page=2&access_token=§&sort=name'
curl https://example.com/?key=§
echo § | docker login -u me --password-stdin
printf '%s' "§" | gh auth login --with-token
docker login -u me --password-stdin <<< "§"
echo '§' | sudo -S make install
gh secret set DEPLOY --body "§"
psql -c "ALTER USER app WITH PASSWORD '§'"
CREATE USER app IDENTIFIED BY '§';
machine example.com login me password §
DB_PASSWORD_PROD=§
SECRET_KEY_BASE=§
deploy --pass §
curl -H Authorization:\ Bearer\ § https://example.com
psql -c "alter user app password '§'"
mysqladmin -u root password §
sqlplus scott/§@orcl
ssh-keygen -N § -f id
lftp -u me,§ example.com
rabbitmqctl add_user app §
security add-generic-password -a me -w §
dotnet user-secrets set "Db:Login" "§"
""".strip().splitlines()

# Here only a value that no word resembles is a secret.
PLACES_OF_RANDOM_VALUES = [
    "STRIPE_KEY=§",
    "API_TOKEN_FOR_CI=§",
    "https://§@example.com/a.git",
    "https://example.com/a?sv=2024&sig=§",
    "No, the password is § on staging",
    "the staging password for the admin user is §",
    "la contraseña es §",
    "contraseña: §",
    "send Bearer § along",
    "vault login §",
    "Authorization: §",
    "- name: DB_PASSWORD\n  value: §",
    "password: |\n  §",
    "deploy --token \\\n  §",
    "mysql -h db \\\n  -p§",
    "docker login --password-stdin <<EOF\n§\nEOF",
]

HARMLESS = r"""
the password reset flow
The password is hashed with argon2id, and the token is base64-encoded.
Password: must be at least twelve characters.
Never log a token: it ends up in the error tracker.
The key: always run the migrations first.
Pass the --token flag, or --password to be asked.
Use `--token` or `--password-stdin`, and set `DB_PASSWORD`.
password = os.environ["DB_PASSWORD"]
token = get_token()
token = lexer.next_token
const apiKey = process.env.API_KEY;
connect(user=user, password=password)
client = Client(api_key=settings.API_KEY, token=None)
def login(password: str, token: Optional[str]):
password: SecretStr
if password == confirmation:
password = request.form["password"]
export API_TOKEN=$TOKEN
API_TOKEN="${API_TOKEN:-}" make deploy
TOKEN=$(cat token.txt)
TOKEN=`cat token.txt`
token: ${{ secrets.GITHUB_TOKEN }}
id-token: write
DB_PASSWORD= npm start
DB_PASSWORD=<your password>
API_KEY=your-api-key
API_KEY=sk-...
deploy --token $TOKEN
deploy --token TOKEN
deploy --password-file secrets/db.txt
curl -H "Authorization: Bearer $TOKEN" https://example.com
headers = {"Authorization": f"Bearer {token}"}
Send Authorization: Bearer <token> with each call.
Authorization: Bearer tokens expire after an hour.
curl -u "$USER:$PASSWORD" https://example.com
echo "$TOKEN" | docker login --password-stdin
postgres://user:password@localhost/shop
postgres://app:${DB_PASSWORD}@db/shop
ssh://git@example.com:22/a.git
http://localhost:3000/@scope/name
git checkout 3f786850e387550fdab836ed7e6dc881de23001b
id: 123e4567-e89b-12d3-a456-426614174000
idempotency_key=123e4567-e89b-12d3-a456-426614174000
key: 123e4567-e89b-12d3-a456-426614174000
max_tokens=4096 TOKEN_TTL=3600 PASSWORD_MIN_LENGTH=12
TOKEN_URL=https://example.com/oauth2/token
PRIVATE_KEY=./keys/deploy.pem
sorted(rows, key=len)
mkdir -p build && docker run -p 8080:80 -u 1000:1000 app
mysql -u root -p shop
pytest tests/test_login.py -p no:cacheprovider
pytest tests/test_token.py::test_expiry
src/auth/token.py:12: error: Missing return
FAILED tests/test_auth.py::test_token - AssertionError: assert 1 == 2
--- PASS: TestRefresh2Tokens (0.00s)
git commit -m "auth: refresh the session earlier"
git commit -m "Fix token: handle expiry"
grep -rn "password=" src
grep -rn 'token:' src --include '*.yml'
npm_config_user_agent task-runner-configuration-v2 sk-learn-compatible-estimators
secret_key_rotation_interval_in_days
fetch(url, {credentials: "same-origin"})
Keys start with -----BEGIN PRIVATE KEY----- and are never committed.
""".strip().splitlines()

KEY_LINES = f"MIIE{BODY}\n{BODY[::-1]}+/\nAb3=\n"
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("place", ["§", "it was §.", r"a\n§ b", "\x1b[31m§\x1b[0m", "İ (§)"])
def test_a_token_is_known_by_its_shape(token, place):
    text = place.replace("§", token)
    assert redact(text) == place.replace("§", "[redacted]")
    assert find_secret(text)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("secret", [BODY, "hunter2", "S3cr3t!x%9", "swordfish"])
def test_only_the_secret_is_taken_from_its_place(place, secret):
    if "?key=" in place:
        secret += HEX
    text = place.replace("§", secret)
    assert redact(text) == place.replace("§", "[redacted]")
    assert secret not in find_secret(text)
    assert find_secret(redact(text)) is None


@pytest.mark.parametrize("place", PLACES_OF_RANDOM_VALUES)
@pytest.mark.parametrize("secret", [BODY, HEX])
def test_a_random_value_is_taken_from_a_likely_place(place, secret):
    assert redact(place.replace("§", secret)) == place.replace("§", "[redacted]")


@pytest.mark.parametrize("text", HARMLESS)
def test_text_about_secrets_is_left_alone(text):
    assert redact(text) == text
    assert find_secret(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('PASSWORD="correct horse \\" battery" run', 'PASSWORD="[redacted]" run'),
        ("docker run -e 'PASSWORD=correct horse' app", "docker run -e 'PASSWORD=[redacted]' app"),
        ("password: 'cut off her", "password: '[redacted]"),
        ("amqp://app:p@ss/w0rd@queue/x", "amqp://app:[redacted]@queue/x"),
        ("Cookie: theme=dark; sid=abc123", "Cookie: [redacted]"),
        ("JWT_SECRET=my-super-secret run", "JWT_SECRET=[redacted] run"),
        ("DB_PASSWORD=${GIVEN:-swordfish} run", "DB_PASSWORD=[redacted] run"),
        ("DB_PASSWORD='sword'\\''fish' run", "DB_PASSWORD='[redacted]' run"),
        ("deploy --auth admin:swordfish", "deploy --auth [redacted]"),
        ("TOKEN=abc123&&make", "TOKEN=[redacted]&&make"),
    ],
)
def test_an_awkward_value_goes_whole(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "key",
    [
        f"{BEGIN}\n{KEY_LINES}{END}",
        f"{BEGIN}\n{KEY_LINES}",
        f"{KEY_LINES}{END}",
        f"{BEGIN}\n{KEY_LINES}{END}".replace("\n", "\\n"),
        f"{BEGIN}\n{KEY_LINES}{END}".replace("\n", "\n# "),
        f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n{KEY_LINES}{END}",
        f"{BEGIN}\n\n{KEY_LINES}{END}".replace("RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK"),
    ],
)
def test_a_private_key_goes_even_when_cut_off(key):
    assert not any(line in redact(f"cat: {key}") for line in KEY_LINES.split())
    assert find_secret(key) == "a private key"


@pytest.mark.parametrize(
    "piece",
    ["token=", 'token="', "a://b:", "sk-", BEGIN, END, "mysql -u -p ", "cookie: a; ", "key"],
)
def test_a_secret_is_found_before_a_huge_text(piece):
    assert BODY not in redact(f"{piece * 20_000}\n'\" ghp_{BODY}")


@given(st.lists(st.sampled_from([*PLACES, *"\"'\\\n =:$§é", "token", "cookie", BEGIN]), max_size=6))
def test_a_token_goes_whatever_surrounds_it(pieces):
    text = "".join(pieces)
    assert BODY not in redact(f"{text} ghp_{BODY} {text}")


@pytest.mark.parametrize("key", [BODY, BODY[:16], HEX, "k3j9x0w2m5q8z1v7b4n6"])
def test_a_record_loses_a_key_of_no_known_shape_or_place(key):
    assert scrub(f"shipit login {key} --now") == "shipit login [redacted] --now"


def test_a_record_keeps_long_names():
    text = "go test -run TestOAuth2RefreshesTokens ./Base64UrlEncoder 20240105120000AddUsers"
    assert scrub(text) == text


def test_an_ordinary_command_does_not_load_the_regex_engine():
    code = f"""
import sys
sys.path[:] = {sys.path!r}
from deltadictum_capture.redaction import redact
redact("uv run pytest -p no:cacheprovider tests/test_login.py -k token 2>&1 | tail -5")
redact("git push -u origin main && curl -s http://localhost:8000/health")
print("re" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-I", "-S", "-c", code]).strip() == b"False"
