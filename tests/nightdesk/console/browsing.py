"""What people do in a real browser."""

import httpx
from playwright.async_api import expect

expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
FIRST_SENTENCE = "Topic 1, sentence 1"


async def opened(browser, address, device=DESKTOP, **more):
    page = await (await browser.new_context(**device, **more)).new_page()
    page.faults = []
    page.on("console", lambda message: "Content Security" in message.text and page.faults.append(message.text))
    page.on("dialog", lambda dialog: page.faults.append(dialog.message))
    await page.goto(address)
    return page


async def signed_in(browser, link, device=DESKTOP, **more):
    page = await opened(browser, link, device, **more)
    async with page.expect_navigation():
        await page.get_by_role("button").click()
    return page


async def press(page, name, within=None):
    async with page.expect_navigation():
        await (within or page).get_by_role("button", name=name, exact=True).first.click()


async def tap_twice(page, name, within=None):
    """The first tap reaches the server, and the browser drops its answer, cookies and all, for the second."""

    async def lose_the_answer(route):
        request = route.request
        async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
            await client.post(request.url, content=request.post_data_buffer, headers=await request.all_headers())
        await route.abort("aborted")

    await page.route("**/*", lose_the_answer, times=1)
    async with page.expect_event("requestfailed"):
        await (within or page).get_by_role("button", name=name, exact=True).first.click(no_wait_after=True)
    await press(page, name, within)


async def type_over(page, line, text):
    await page.locator("summary", has_text=line).click()
    await page.get_by_role("textbox", name=line).fill(text)


async def fits(page):
    return await page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
