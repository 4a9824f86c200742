"""S3's pages, credentials and settings."""

import itertools
import re

import pytest

from support.lake.writer import TableWriter
from support.stack.jvm import write_site
from support.stores.gateway import Reply, error
from support.stores.minio import KEY, SECRET

LOTS = sorted(f"lot={number}" for number in range(1100))


@pytest.fixture(scope="module")
def wide(minio, tmp_path_factory):
    """A table of over 1,000 folders, so that a listing of them has two pages."""
    with TableWriter(tmp_path_factory.mktemp("wide"), partition_fields=["lot"]) as table:
        table.commit(LOTS, "insert")
    return minio.upload(table.path, "wide")


def partitions(metasync, location, env, *words):
    return metasync("inspect", location, "--json", *words, env=env).json["partitions"]


def is_later_page(request):
    return "continuation-token" in request.query


def is_range(request):
    return "start-after" in request.query


def test_requests_follow_the_number_of_files(metasync, wide, gateway, env):
    assert partitions(metasync, wide, env) == LOTS
    assert sum(map(is_later_page, gateway.requests)) == 1
    assert sum(map(is_range, gateway.requests)) == 3
    assert len(gateway.requests) < 15


def test_a_store_that_keeps_no_order_is_listed_folder_by_folder(metasync, wide, gateway, env):
    def reverse(request, reply):
        start, *items = reply.body.removesuffix(b"</ListBucketResult>").split(b"<Contents>")
        body = b"<Contents>".join([start, *reversed(items)]) + b"</ListBucketResult>"
        return Reply(200, body) if is_range(request) else reply

    gateway.tamper = reverse
    assert partitions(metasync, wide, env, "--storage-parallel", 20) == LOTS
    assert len(gateway.requests) > len(LOTS)
    assert 1 < len({request.client_port for request in gateway.requests}) <= 20


@pytest.mark.parametrize("is_struck", [is_later_page, is_range])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda _: error(403, "AccessDenied"), "access is denied"),
        (lambda _: error(400, "ExpiredToken"), "the credentials have expired"),
        (lambda _: error(404, "NoSuchBucket"), "it does not exist"),
        (Reply.cut_off, "the reply was cut off"),
        (lambda reply: Reply(200, reply.body[:-99]), "the reply was cut off"),
    ],
)
def test_a_fault_on_a_later_page_is_an_error(metasync, wide, gateway, env, is_struck, fault, cause):
    gateway.tamper = lambda request, reply: fault(reply) if is_struck(request) else reply
    (message,) = metasync("inspect", wide, code=1, env=env).errors
    assert 'S3 bucket "pond"' in message
    assert cause in message


def test_a_listing_that_ends_early_with_no_error_drops_nothing(on_store, gateway, catalog):
    on_store("sync")
    hidden = re.compile(rb"<CommonPrefixes><Prefix>[^<]*city=oslo/</Prefix></CommonPrefixes>")
    gateway.tamper = lambda _, reply: Reply(
        reply.status, hidden.sub(b"", reply.body), reply.headers
    )

    assert "cut off" in on_store("sync", "--full", code=1).err
    assert catalog.partition_names() == ["city=lima", "city=oslo"]


def test_passing_faults_are_waited_out(metasync, location, gateway, env):
    faults = itertools.cycle([lambda _: error(503, "SlowDown"), Reply.cut_off, lambda same: same])
    gateway.tamper = lambda _, reply: next(faults)(reply)
    flags = ["--storage-parallel", 1, "--storage-retry-time", "1m"]
    assert partitions(metasync, location, env, *flags) == ["city=lima", "city=oslo"]


def test_a_throttled_read_is_waited_out_though_the_error_is_longer_than_the_file(
    metasync, location, gateway, env
):
    faults = iter([error(503, "SlowDown", "Wait. " * 1000)])
    gateway.tamper = lambda request, reply: (
        next(faults, reply) if "range" in request.headers else reply
    )
    assert partitions(metasync, location, env) == ["city=lima", "city=oslo"]
    assert next(faults, None) is None


def test_objects_that_mark_folders_change_nothing(metasync, store, location, prefix, env):
    for key in ("trips/city=oslo/", "trips/city=rome/", "trips/city=lima_$folder$"):
        store.put(f"{prefix}/{key}", b"")
    assert partitions(metasync, location, env) == ["city=lima", "city=oslo"]


def test_a_commit_lists_only_what_it_adds(on_store, store, trips, prefix, gateway):
    on_store("sync")
    trips.commit(["city=oslo", "city=rome"])
    store.upload(trips.path, f"{prefix}/trips")
    gateway.requests.clear()

    assert on_store("sync", "--json").json["tables"][0]["partitions_added"] == 1

    listed = [request.query["prefix"] for request in gateway.requests if "prefix" in request.query]
    assert listed == [f"{prefix}/trips/.hoodie/timeline/", f"{prefix}/trips/city=rome/"]
    assert len(gateway.requests) == 4
    gateway.requests.clear()
    on_store("sync")
    assert len(gateway.requests) == 2


def test_tables_share_a_client(metasync, store, trips, prefix, gateway, env):
    for name in "abc":
        store.upload(trips.path, f"{prefix}/{name}")
    flags = ["--table", "{folder}", "--parallel", 1, "--json"]
    found = metasync("discover", f"s3://pond/{prefix}", *flags, env=env).json["tables"]
    assert len(found) == 3
    assert len({request.client_port for request in gateway.requests}) == 1


def s3a_keys(port, infix=""):
    keys = {
        "endpoint": f"127.0.0.1:{port}",
        "connection.ssl.enabled": "false",
        "access.key": KEY,
        "secret.key": SECRET,
    }
    return {f"fs.s3a.{infix}{name}": value for name, value in keys.items()}


def test_core_site_is_found_as_hadoop_finds_it(metasync, location, gateway, bare, tmp_path):
    folder = tmp_path / "hadoop" / "etc" / "hadoop"
    folder.mkdir(parents=True)
    keys = s3a_keys(gateway.port) | {"fs.s3a.secret.key": "${env.LAKE_SECRET}"}
    write_site(folder / "core-site.xml", keys)
    for variables in (
        {"HADOOP_CONF_DIR": str(folder)},
        {"HADOOP_CONF_DIR": "", "HADOOP_HOME": str(tmp_path / "hadoop")},
        {"HADOOP_CONF_DIR": "", "HIVE_CONF_DIR": str(folder)},
    ):
        assert len(partitions(metasync, location, bare | variables | {"LAKE_SECRET": SECRET})) == 2


def test_a_buckets_keys_beat_the_environment_which_beats_the_rest(
    metasync, location, store, env, conf
):
    write_site(conf / "core-site.xml", s3a_keys(1) | {"fs.s3a.secret.key": "wrong"})
    assert len(partitions(metasync, location, env)) == 2

    write_site(conf / "core-site.xml", s3a_keys(store.server.port, "bucket.pond."))
    wrong = store.variables(1) | {"AWS_SECRET_ACCESS_KEY": "wrong"}
    assert len(partitions(metasync, location, env | wrong)) == 2


def test_a_proxy(metasync, location, store, gateway, bare, conf):
    proxy = {"fs.s3a.proxy.host": "127.0.0.1", "fs.s3a.proxy.port": str(gateway.port)}
    write_site(conf / "core-site.xml", s3a_keys(store.server.port) | proxy)
    assert len(partitions(metasync, location, bare)) == 2
    assert gateway.requests != []


def test_a_proxy_in_the_environment_is_not_used(metasync, location, env, closed_uri):
    proxy = {"http_proxy": closed_uri.replace("thrift", "http"), "no_proxy": ""}
    assert len(partitions(metasync, location, env | proxy)) == 2


@pytest.mark.parametrize("file", ["credentials", "core-site.xml"])
def test_expired_credentials_are_read_again(metasync, location, gateway, bare, conf, file):
    def write(key):
        if file == "credentials":
            profile = f"[default]\naws_access_key_id={key}\naws_secret_access_key={SECRET}\n"
            (conf / file).write_text(profile)
        else:
            write_site(conf / file, {"fs.s3a.access.key": key, "fs.s3a.secret.key": SECRET})

    def expire(request, reply):
        if "Credential=old/" not in request.headers["authorization"]:
            return reply
        write(KEY)
        return error(400, "ExpiredToken")

    write("old")
    gateway.tamper = expire
    endpoint = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{gateway.port}"}
    assert len(partitions(metasync, location, bare | endpoint)) == 2
    assert "Credential=old/" in gateway.requests[0].headers["authorization"]


@pytest.mark.parametrize(
    ("path", "variables", "code", "expected"),
    [
        ("s3://pond/t", {"AWS_SECRET_ACCESS_KEY": "x" * 9}, 1, "denied, using the key in AWS_ACC"),
        ("s3://pond/t", {"AWS_ENDPOINT_URL": "{closed}"}, 1, "it does not answer"),
        ("s3://lost/t", {}, 1, "it does not exist"),
        ("s3://pond/t", {"AWS_ENDPOINT_URL": "ftp://127.0.0.1"}, 2, "AWS_ENDPOINT_URL takes a URL"),
        ("s3://pond/t", {"AWS_SECRET_ACCESS_KEY": ""}, 2, "without AWS_SECRET_ACCESS_KEY"),
        ("s3:///t", {}, 2, "names no bucket"),
        ("wasb://pond/t", {}, 2, "wasb storage is not supported"),
        ("oss://pond/t", {}, 2, "needs fs.oss.endpoint"),
        ("cosn://pond/t", {}, 2, "needs fs.cosn.bucket.region"),
        ("abfss://pond/t", {}, 2, "does not name a container and its account"),
        ("hdfs:/lake/t", {}, 2, "fs.defaultFS is not HDFS"),
        ("hdfs://127.0.0.1:1/t", {}, 2, "CLASSPATH lacks the jars"),
    ],
)
def test_says_what_is_wrong(metasync, env, closed_uri, path, variables, code, expected):
    closed = closed_uri.replace("thrift", "http")
    given = {name: value.format(closed=closed) for name, value in variables.items()}
    assert expected in metasync("inspect", path, code=code, env=env | given).err


def test_a_run_loads_only_the_libraries_that_it_needs(metasync, trips, location, env):
    def loaded(path, **variables):
        log = metasync("inspect", path, code=None, env=env | variables | {"LD_DEBUG": "files"}).err
        return [name for name in ("libcurl", "libaws", "libarrow") if name in log]

    assert loaded(trips.path) == []
    assert loaded(location) == ["libcurl"]
    assert loaded(location, AWS_ACCESS_KEY_ID="") == ["libcurl", "libaws"]


def test_the_buckets_own_region_is_learnt_once(metasync, location, gateway, env):
    moved = Reply(301, b"", {"x-amz-bucket-region": "eu-north-1"})
    gateway.tamper = lambda request, reply: (
        reply if "/eu-north-1/s3/" in request.headers["authorization"] else moved
    )
    assert len(partitions(metasync, location, env)) == 2
    assert sum("/us-east-1/" in r.headers["authorization"] for r in gateway.requests) == 1


def test_an_assumed_role(metasync, location, store, gateway, bare, conf):
    provider = "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider"
    role = {
        "fs.s3a.aws.credentials.provider": provider,
        "fs.s3a.assumed.role.arn": "arn:aws:iam::123456789012:role/reader",
        "fs.s3a.assumed.role.sts.endpoint": f"http://127.0.0.1:{store.server.port}",
    }
    write_site(conf / "core-site.xml", s3a_keys(gateway.port) | role)
    assert len(partitions(metasync, location, bare)) == 2
    assert len({request.headers["x-amz-security-token"] for request in gateway.requests}) == 1
    assert not any(KEY in request.headers["authorization"] for request in gateway.requests)

    write_site(conf / "core-site.xml", s3a_keys(gateway.port) | role | {"fs.s3a.secret.key": "no"})
    assert "STS did not grant the role" in metasync("inspect", location, code=1, env=bare).err


@pytest.mark.parametrize(
    ("scheme", "names"),
    [
        ("oss", ("endpoint", "accessKeyId", "accessKeySecret")),
        ("cosn", ("bucket.endpoint_suffix", "userinfo.secretId", "userinfo.secretKey")),
        ("obs", ("endpoint", "access.key", "secret.key")),
    ],
)
def test_other_stores_have_keys_of_their_own(metasync, wide, gateway, env, conf, scheme, names):
    values = (f"http://127.0.0.1:{gateway.port}", KEY, SECRET)
    keys = {f"fs.{scheme}.{name}": value for name, value in zip(names, values, strict=True)}
    location = wide.replace("s3a", scheme)

    write_site(conf / "core-site.xml", dict(list(keys.items())[:1]))
    assert f"needs fs.{scheme}.{names[1]}" in metasync("inspect", location, code=2, env=env).err
    assert gateway.requests == []

    write_site(conf / "core-site.xml", keys)
    assert partitions(metasync, location, env | {"AWS_SECRET_ACCESS_KEY": "wrong"}) == LOTS
    assert not any("list-type" in request.query for request in gateway.requests)


def test_a_broken_core_site_stops_only_a_run_that_needs_it(metasync, trips, location, env, conf):
    (conf / "core-site.xml").write_text("<configuration><property>")
    assert len(partitions(metasync, trips.path, env)) == 2
    assert "core-site.xml:1" in metasync("inspect", location, code=2, env=env).err


@pytest.mark.parametrize("source", ["environment", "core-site.xml", "location", "endpoint"])
def test_no_secret_is_shown(metasync, location, gateway, env, bare, conf, target, source):
    secret, token = "hidden/secret", "hidden-token"
    gateway.tamper = lambda *_: error(403, "AccessDenied", f"Not with {secret} or {token}.")
    if source == "environment":
        env |= {"AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": token}
    elif source == "core-site.xml":
        keys = {"fs.s3a.secret.key": secret, "fs.s3a.session.token": token}
        write_site(conf / "core-site.xml", s3a_keys(gateway.port) | keys)
        env = bare
    elif source == "location":
        location = location.replace("//", f"//{KEY}:{secret}@")
    else:
        env["AWS_ENDPOINT_URL"] = f"http://{KEY}:{token}@127.0.0.1:{gateway.port}"
    loud = env | {"METASYNC_LOG_LEVEL": "debug"}

    for form in ([], ["--json", "--log-format", "json"]):
        commands = [
            [name, "--base-path", location, *target]
            for name in ("sync", "plan", "status", "doctor")
        ]
        for words in [*commands, ["inspect", location], ["discover", location]]:
            run = metasync(*words, *form, code=None, env=loud)
            assert run.code in (1, 2)
            assert "hidden" not in run.out + run.err, words
