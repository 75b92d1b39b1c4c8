import asyncio

from arena_server.results.result_cache import ResultCache


def test_a_crowd_shares_one_load_for_each_edition():
    async def scenario():
        cache, loads = ResultCache(), []

        async def load():
            loads.append(await asyncio.sleep(0))
            return len(loads)

        crowd = await asyncio.gather(*(cache.get("cup", 1, load) for _ in range(9)))
        return crowd, await cache.get("cup", 2, load), await cache.get("other", 2, load)

    assert asyncio.run(scenario()) == ([1] * 9, 2, 3)


def test_only_a_caller_who_may_lag_gets_an_earlier_edition_during_a_load():
    async def scenario():
        cache, loaded = ResultCache(), asyncio.get_running_loop().create_future()
        await cache.get("cup", 1, lambda: asyncio.sleep(0, "old"))
        exact = asyncio.gather(*(cache.get("cup", 2, lambda: loaded) for _ in range(2)))
        await asyncio.sleep(0)
        lagging = await cache.get("cup", 2, lambda: loaded, may_lag=True)
        loaded.set_result("new")
        return lagging, await exact

    assert asyncio.run(scenario()) == ("old", ["new", "new"])
