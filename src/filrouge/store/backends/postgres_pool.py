"""PostgreSQL connections: one pool for each event loop."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator

from filrouge.errors import MissingExtra
from filrouge.store.backends.open_transactions import enclosing
from filrouge.store.backends.postgres_url import PostgresUrl

try:
    import asyncpg
except ImportError:
    raise MissingExtra("postgres", "A PostgreSQL store") from None

# Failures that a restart or a dropped connection causes, and that may pass.
PASSING = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.TooManyConnectionsError,
    asyncpg.DeadlockDetectedError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.InvalidCachedStatementError,  # another worker has migrated a table
    asyncpg.InternalClientError,
    asyncpg.InterfaceError,
)
# Failures that an operator must mend.
REFUSED = (
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.InvalidCatalogNameError,
    asyncpg.InvalidSchemaNameError,
    asyncpg.InsufficientPrivilegeError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.DiskFullError,
    asyncpg.OutOfMemoryError,
    asyncpg.LockNotAvailableError,
    asyncpg.UntranslatableCharacterError,
    asyncpg.ClientConfigurationError,
)
ServerError = asyncpg.PostgresError


def is_outage(error: BaseException, connection: "Connection") -> bool:
    """Other code raises `OSError` too, and the driver `InterfaceError` when it is misused."""
    if isinstance(error, OSError | asyncpg.InterfaceError):
        return connection.is_closed()
    return isinstance(error, PASSING + REFUSED)


class Connection(asyncpg.Connection):
    """The driver's connection, with what we have learnt about its server."""

    # True behind a pooler, which may send a statement's two halves to different servers, and where
    # the default isolation level would hide what was committed while we waited for a lock.
    needs_transaction = False


class _Pool:
    """The connections of one event loop."""

    def __init__(self, size: int) -> None:
        self.free = asyncio.Semaphore(size)
        self.idle: list[Connection] = []
        self.closed = False
        self.lifetime = self._lifetime()

    async def _lifetime(self) -> AsyncGenerator[None, None]:
        """A loop that shuts down closes its generators, which closes our connections with it."""
        try:
            yield
        finally:
            self.closed = True
            while self.idle:
                connection = self.idle.pop()
                with contextlib.suppress(*PASSING):
                    await connection.close(timeout=1)


class Pools:
    """A pool for each event loop. asyncpg's is bound to one, and costs a task at each release."""

    def __init__(self, url: PostgresUrl) -> None:
        self._url = url
        self.label = url.label
        self._pools: dict[asyncio.AbstractEventLoop, _Pool] = {}
        self._owners: dict[Connection, _Pool] = {}
        self._behind_pooler = False

    async def _connect(self) -> Connection:
        cached = not self._behind_pooler
        try:
            connection: Connection = await asyncpg.connect(
                self._url.dsn.get_secret_value(),
                timeout=self._url.connect_seconds,
                connection_class=Connection,
                statement_cache_size=256 if cached else 0,
            )
        except PASSING:
            raise
        except Exception as error:  # a bad option, for instance
            raise self._url.unavailable(error) from None
        try:
            # A pooler makes up the process id that it announces. Without arguments, `execute`
            # prepares nothing, and it reports how many rows matched.
            direct = f"SELECT WHERE pg_backend_pid() = {connection.get_server_pid()}"
            if await connection.execute(direct) == "SELECT 0":
                self._behind_pooler = True
            usual = "SELECT WHERE current_setting('transaction_isolation') = 'read committed'"
            unusual = await connection.execute(usual) == "SELECT 0"
        except BaseException:
            connection.terminate()
            raise
        if cached and self._behind_pooler:
            await connection.close()
            return await self._connect()
        connection.needs_transaction = self._behind_pooler or unusual
        return connection

    async def take(self) -> Connection:
        loop = asyncio.get_running_loop()
        pool = self._pools.get(loop)
        if pool is None or pool.closed:
            for old in [old for old in list(self._pools) if old.is_closed()]:
                self._pools.pop(old, None)
            pool = self._pools[loop] = _Pool(self._url.pool_size)
            await anext(pool.lifetime)
        # Every connection may be in a transaction that waits for a call like this one.
        if pool.free.locked() and enclosing(self):
            return await self._connect()
        await pool.free.acquire()
        try:
            while pool.idle and pool.idle[-1].is_closed():
                pool.idle.pop()
            connection = pool.idle.pop() if pool.idle else await self._connect()
        except BaseException:
            pool.free.release()
            raise
        self._owners[connection] = pool
        return connection

    def give_back(self, connection: Connection, *, broken: bool = False) -> None:
        if (pool := self._owners.pop(connection, None)) is None:
            connection.terminate()
            return
        if broken or pool.closed or connection.is_closed() or connection.is_in_transaction():
            connection.terminate()
        else:
            pool.idle.append(connection)
        pool.free.release()

    async def close(self) -> None:
        """Close this loop's connections. Another loop's close when it ends."""
        if pool := self._pools.pop(asyncio.get_running_loop(), None):
            await pool.lifetime.aclose()
