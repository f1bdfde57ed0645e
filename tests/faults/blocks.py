"""A fault of the owner's making."""


def owner_clears_write_blocks(case):
    """On every index, as people do after a full disk. The live generation had one, which its clone needs."""
    engine = case.rig.engine

    def fault(seen):
        engine.request("PUT", f"/{engine.prefix}-*/_settings", {"index.blocks.write": None}, missing_ok=True)
        return case.proxy.forward(seen)

    case.arm(fault, "crawling")
    case.must_publish = True
    case.crawl()
