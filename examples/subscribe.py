import asyncio

from toolscreen import subscribe


async def main() -> None:
    async for delivery in subscribe():
        print(delivery.call_id, delivery.outcome, delivery.content, flush=True)


asyncio.run(main())
