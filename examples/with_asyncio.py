"""A slow answer to an old question is refused, and what the change did not touch is reused."""

import asyncio

from settle import Settler


async def look_up(subject: str) -> str:
    await asyncio.sleep(60 if subject == "Paris" else 0)
    return f"notes on {subject}"


async def main() -> None:
    settler = Settler[dict[str, str], None]()
    weather = settler.resource("weather", lambda trip: trip["city"])
    packing = settler.resource("packing", lambda trip: trip["sport"])

    first = settler.receive({"city": "Paris", "sport": "skiing"})
    slow = asyncio.create_task(weather.run(first, look_up))
    await packing.run(first, look_up)

    second = settler.receive({"city": "Oslo", "sport": "skiing"})
    print("weather in Paris:", await slow)
    print("weather in Oslo:", await weather.run(second, look_up))
    print("packing:", await packing.run(second, look_up))
    print(await settler.settle(second), weather.emit(), packing.emit(), sep="; ")


if __name__ == "__main__":
    asyncio.run(main())
