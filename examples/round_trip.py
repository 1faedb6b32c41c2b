import asyncio

from toolscreen import RoundTrip


async def main() -> None:
    async with RoundTrip() as screen:  # or RoundTrip("kafka:9092")
        delivery = await screen.check(tool="crm.get_case", content={"notes": "Reach her at m.okafor@example.org."})
        print(delivery.outcome, delivery.content)


asyncio.run(main())
