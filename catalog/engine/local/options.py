"""How the local engine is set up: its Java options, its settings and its log."""

import json
import sys
from pathlib import Path

from catalog.engine.local.login import Login
from catalog.engine.local.software import HOME, JAVA

SETTINGS = {
    "cluster.name": "siteseek",
    "node.name": "local",
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "node.portsfile": True,
    # Only Login.java has these, so the engine cannot start without it.
    "http.type": "siteseek",
    "transport.type": "siteseek",
    "transport.port": "0",
    # A write to a store or generation that was just removed must fail, not make a new one without a mapping.
    "action.auto_create_index": "-*-pages-*,-*-store-*,+*",
    # A site has a store and a few generations, each one small shard.
    "cluster.max_shards_per_node": 20_000,
    # The default percentages stop all writes on a large disk that still has many gigabytes free.
    "cluster.routing.allocation.disk.watermark.low": "1gb",
    "cluster.routing.allocation.disk.watermark.high": "500mb",
    "cluster.routing.allocation.disk.watermark.flood_stage": "250mb",
    "cluster.routing.allocation.node_initial_primaries_recoveries": 16,
    # The parallel collector lets garbage fill the heap, which this breaker would count and refuse requests for.
    "indices.breaker.total.use_real_memory": False,
}

JAVA_OPTIONS = (
    "-XX:+UseCompactObjectHeaders",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "-Xss1m",
    # On few cores, compiling each warm method to the full takes longer than a first crawl's indexing does.
    *("-XX:Tier4InvocationThreshold=30000", "-XX:Tier4MinInvocationThreshold=4000", "-XX:Tier4CompileThreshold=400000"),
    "-XX:Tier4BackEdgeThreshold=2000000",
    # These spare the compiler about two fifths of its work, and its code indexes and searches no slower.
    *("-XX:InlineSmallCode=800", "-XX:LoopOptsCount=5", "-XX:LoopUnrollLimit=0", "-XX:-DoEscapeAnalysis"),
    *["-XX:+UseTransparentHugePages"] * (sys.platform == "linux"),
    "--add-modules=jdk.incubator.vector",
    "--enable-native-access=ALL-UNNAMED",
    "-Djava.awt.headless=true",
    "-Djava.locale.providers=SPI,CLDR",
    "-Djna.nosys=true",
    "-Dio.netty.noUnsafe=true",
    "-Dio.netty.noKeySetOptimization=true",
    "-Dio.netty.recycler.maxCapacityPerThread=0",
    "-Dio.netty.allocator.numDirectArenas=0",
    "-Dlog4j.shutdownHookEnabled=false",
    "-Dlog4j2.disable.jmx=true",
    "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
    "-Dopensearch.distribution.type=tar",
)

LOGGING = """\
status = error
appender.file.type = RollingFile
appender.file.name = file
appender.file.fileName = ${sys:opensearch.logs.base_path}/engine.log
appender.file.filePattern = ${sys:opensearch.logs.base_path}/engine.%i.log
appender.file.layout.type = PatternLayout
appender.file.layout.pattern = %d{ISO8601} %-5p %c{1} %m%n
appender.file.policy.type = SizeBasedTriggeringPolicy
appender.file.policy.size = 16MB
appender.file.strategy.type = DefaultRolloverStrategy
appender.file.strategy.max = 2
rootLogger.level = info
rootLogger.appenderRef.file.ref = file
"""


def write_config(folder: Path, port: int, login: Login) -> None:
    own = {
        "siteseek.login_digest": login.digest.hex(),
        "path.data": str(folder / "indices"),
        "path.logs": str(folder / "logs"),
        "http.port": str(port),
    }
    (folder / "config" / "opensearch.yml").write_text(json.dumps(SETTINGS | own, indent=2, ensure_ascii=False), "utf-8")
    (folder / "config" / "log4j2.properties").write_text(LOGGING)


def demands(folder: Path, login: Login) -> bool:
    """Whether the engine was last started with this login."""
    try:
        return login.digest.hex().encode() in (folder / "config" / "opensearch.yml").read_bytes()
    except FileNotFoundError:
        return False


def command(software: Path, home: Path, folder: Path, heap: str) -> list[str]:
    """Java is started directly. OpenSearch's own script would first start three more JVMs."""
    return [
        str(software / JAVA),
        f"-Xms{heap}",
        f"-Xmx{heap}",
        _collector(heap),
        *JAVA_OPTIONS,
        f"-javaagent:{software / HOME / 'agent/opensearch-agent.jar'}",
        f"-Djava.io.tmpdir={folder / 'tmp'}",
        f"-Dopensearch.path.home={home}",
        f"-Dopensearch.path.conf={folder / 'config'}",
        *("-cp", str(software / HOME / "lib/*"), "org.opensearch.bootstrap.OpenSearch"),
    ]


def _collector(heap: str) -> str:
    """G1's barriers and background threads slow a fresh engine on few cores. A large heap needs its short pauses."""
    megabytes = int(heap[:-1]) * (1024 if heap[-1] in "gG" else 1)
    return "-XX:+UseParallelGC" if megabytes <= 4096 else "-XX:+UseG1GC"
