"""Opens the data folder and puts the parts together."""

import errno
import os
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from bot import backups, subjects
from bot.backups import DATABASE_FILE, SECRET_KEY_FILE, VECTORS_FILE, WEB_TOKEN_FILE
from bot.settings import Settings
from connectors.keyring import Keyring
from connectors.models import local_embedding
from connectors.models.local_embedding import LocalModel
from connectors.models.metered import Models
from gateway.base import Site
from gateway.plugins import background, scheduled
from gateway.plugins.catalog import Catalog
from gateway.plugins.host import PluginHost
from gateway.registry import Registry
from gateway.turn.direct import ActionRunner
from gateway.turn.gateway import Gateway
from routines.briefs.research import Researcher
from routines.kinds import pre_meeting
from routines.memory.recall import Recall
from routines.notices.delivery import Delivery
from routines.runner import scan
from routines.scheduler import onboarding
from routines.scheduler.health import Health
from routines.scheduler.scheduler import Scheduler
from store.accounts import accounts, users
from store.db import schema
from store.db.engine import Database
from store.db.scope import Scope
from store.errors import StoreError, UserError
from store.queues import jobs
from store.records.base import Kinds
from store.records.routines import Routine
from store.search.pgvectors import PgVectors
from store.search.vectors import VectorFile, VectorStore
from store.time.schedules import Clock

SERVER_LOCK_FILE, PLUGINS_FOLDER = "serve.lock", "plugins"


def system_clock() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class App:
    """Everything that a channel needs."""

    database: Database
    clock: Clock
    site: Site
    registry: Registry
    owner_id: int
    gateway: Gateway
    scheduler: Scheduler
    delivery: Delivery
    health: Health
    models: Models
    keyring: Keyring
    direct: ActionRunner
    recall: Recall | None
    plugins: PluginHost
    oauth_clients: Mapping[str, str]
    """The settings that begin GOOGLE_ or MICROSOFT_."""
    bot_token: str | None = field(repr=False)

    @contextmanager
    def reading(self, user_id: int) -> Iterator[Scope]:
        with self.database.read() as connection:
            yield Scope(connection, user_id, self.clock())

    @contextmanager
    def writing(self, user_id: int) -> Iterator[Scope]:
        with self.database.write() as connection:
            yield Scope(connection, user_id, self.clock())

    def recover(self, *, is_alone: bool = True) -> None:
        """Prepare for a server's start. A sole server takes back the work that its predecessor left half done."""
        with self.database.write() as connection:
            accounts.sync_all_soon(connection, self.clock(), is_alone=is_alone)
        if is_alone:
            self.scheduler.recover()
            self.delivery.recover()
            self.gateway.recover("telegram")
            self.gateway.recover("web")


def assemble(
    database: Database, clock: Clock, site: Site, settings: Settings, key: Callable[[], str] = secrets.token_hex
) -> App:
    registry = subjects.registry()
    database.attach(kinds=registry.kinds)
    owner_id = onboarding.ensure_owner(database, settings.zone, clock())
    models, keyring = Models(settings.models, database, clock), Keyring(database, clock, key, settings.public_url)
    recall = _create_recall(database, clock, settings, models=models, kinds=registry.kinds)
    is_metered = any(endpoint.provider != "local" for role in models.config.roles.values() for endpoint in role)
    site = replace(site, budget=models.config.budget if is_metered else None, file_quota=settings.files_mb * 2**20)
    researcher = Researcher(models, reads_pages=settings.reads_links, search_url=settings.search_url)
    site = replace(site, researcher=researcher, data_folder=settings.home if settings.runs_plugins else None)
    host = PluginHost(
        plugin_catalog(settings),
        site,
        registry,
        models=models,
        keyring=keyring,
        recall=recall,
        is_online=settings.runs_plugins,
    )
    site = host.site
    handlers = scheduled.job_handlers(host) | {
        Routine.KIND: partial(scan.run_routine, plugin_sections=partial(background.brief_sections, host)),
        jobs.RESEARCH: partial(pre_meeting.run_research, researcher),
    }
    return App(
        database=database,
        clock=clock,
        site=site,
        registry=registry,
        owner_id=owner_id,
        gateway=Gateway(database, clock, site, registry, models, keyring, recall),
        scheduler=Scheduler(
            database, clock, models=models, keyring=keyring, reads_links=settings.reads_links, more_handlers=handlers
        ),
        delivery=Delivery(database, clock),
        health=Health(database, clock, owner_id),
        models=models,
        keyring=keyring,
        direct=ActionRunner(database, clock, site, registry, keyring, recall),
        recall=recall,
        plugins=host,
        oauth_clients=settings.oauth,
        bot_token=settings.bot_token,
    )


def plugin_catalog(settings: Settings) -> Catalog:
    return Catalog(subjects.PLUGINS, settings.home / PLUGINS_FOLDER if settings.runs_plugins else None)


def _telemetry(settings: Settings) -> AbstractContextManager[None]:
    if settings.otlp_endpoint is None:
        return nullcontext()
    from bot import telemetry

    return telemetry.exporting(settings.otlp_endpoint, settings.otlp_headers)


def _create_recall(database: Database, clock: Clock, settings: Settings, models: Models, kinds: Kinds) -> Recall | None:
    folder = settings.local_embeddings if isinstance(settings.local_embeddings, Path) else None
    if not (settings.local_embeddings or models.has("embed")):
        return None
    local = LocalModel(folder) if settings.local_embeddings else None
    name = str((folder or local_embedding.DEFAULT_MODEL) if local else models.config.roles["embed"][0])
    vectors: VectorStore = (
        PgVectors(database, name)
        if settings.database_url
        else VectorFile(settings.home / VECTORS_FILE, name, kinds.searched)
    )
    database.attach(vectors=vectors)
    return Recall(database, clock, vectors, local, models)


def open_database(settings: Settings) -> Database:
    """Open the database without migrating it."""
    subjects.registry()  # Its records' tables are part of the schema.
    with data_folder_errors(settings.home):
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if settings.database_url is None:
            # Made here so that it is private from the first byte. SQLite gives its other files the same mode.
            os.close(os.open(settings.home / DATABASE_FILE, os.O_CREAT | os.O_RDWR, 0o600))
            return Database(settings.home / DATABASE_FILE)
    from store.db.postgres import Postgres

    return Postgres(settings.database_url)


@contextmanager
def open_app(settings: Settings, host: str = "127.0.0.1", clock: Clock = system_clock) -> Iterator[App]:
    """Open the store, creating or migrating it as needed, and assemble the app."""
    with closing(open_database(settings)) as database, _telemetry(settings):
        with data_folder_errors(settings.home):
            schema.migrate(database, lambda: backups.create(database, settings.home, "before-upgrade", clock()))
        app = assemble(database, clock, _site(settings, host), settings=settings, key=lambda: _secret_key(settings))
        with database.read() as connection:
            if settings.user and settings.user not in (user.id for user in users.list_all(connection)):
                raise UserError(f"SECONDBRAIN_USER is {settings.user}, and there is no such user. /users lists them.")
        yield replace(app, owner_id=settings.user or app.owner_id)


def unused_sqlite_warning(app: App, settings: Settings) -> str | None:
    """Return a warning if PostgreSQL is empty while there is a SQLite file, which would look like lost data."""
    file = settings.home / DATABASE_FILE
    if not (settings.database_url and file.exists()):
        return None
    with app.database.read() as connection:
        if users.any_has_changes(connection):
            return None
    return (
        f"This database is empty, and {file} is not in use. To bring it over, stop the server and run: "
        f"secondbrain move-to-postgres"
    )


@contextmanager
def data_folder_errors(home: Path) -> Iterator[None]:
    """Turn a failure to write to the data folder into a line that names the cause."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StoreError(f"The disk that holds {home} is full. Free some space; your data is safe.") from error
        cause = "it is a file" if isinstance(error, FileExistsError) else (error.strerror or str(error)).lower()
        advice = "Make it a writable folder, or point SECONDBRAIN_HOME at one."
        raise StoreError(f"Cannot write to the data folder {home}: {cause}. {advice}") from error


@contextmanager
def server_lock(settings: Settings) -> Iterator[None]:
    """Hold the server lock. Two servers on one SQLite file would each take back the other's unfinished work."""
    lock = FileLock(settings.home / SERVER_LOCK_FILE)
    with data_folder_errors(settings.home):
        try:
            lock.acquire(timeout=1)  # Long enough for `is_served`, in another process, to let go.
        except Timeout:
            raise UserError(
                f"Second Brain is already running on {settings.home}. Stop that one, or set another SECONDBRAIN_HOME."
            ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def require_no_server(settings: Settings, database: Database) -> Iterator[None]:
    if is_served(settings, database):
        raise UserError("Second Brain is running. Stop it first; nothing was changed.")
    with nullcontext() if settings.database_url else server_lock(settings):
        yield


def is_served(settings: Settings, database: Database) -> bool:
    if settings.database_url:
        from store.db import postgres

        return postgres.has_servers(database)
    with data_folder_errors(settings.home):
        try:
            with FileLock(settings.home / SERVER_LOCK_FILE, timeout=0):
                return False
        except Timeout:
            return True


def web_token(settings: Settings) -> str:
    """Return the owner's bearer token: the setting, or one made on first use and kept in the data folder."""
    return settings.web_token or _read_or_create_secret(settings.home / WEB_TOKEN_FILE)


def _secret_key(settings: Settings) -> str:
    return settings.secret_key or _read_or_create_secret(settings.home / SECRET_KEY_FILE)


def _read_or_create_secret(path: Path) -> str:
    with data_folder_errors(path.parent), FileLock(f"{path}.lock"):
        path.touch(mode=0o600)
        try:
            token = path.read_text(encoding="utf-8-sig").strip()
        except UnicodeDecodeError:
            raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8, or restore it.") from None
        if not token:
            token = secrets.token_urlsafe(32)
            with path.open("w", encoding="ascii") as file:
                print(token, file=file, flush=True)
                os.fsync(file.fileno())
    return token


def _site(settings: Settings, host: str) -> Site:
    if settings.public_url:
        return Site(settings.public_url, public=True, user_home=Path.home())
    return Site(local_url(host, settings.port), public=False, user_home=Path.home())


def local_url(host: str, port: int) -> str:
    name = "127.0.0.1" if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"
