"""The status page, in real Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "</script></title><img src=https://example.invalid/x onerror=alert(1)> {{ 7*7 }} &amp; <b>"
LOW_WINDOW = {"width": 1000, "height": 450}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH; .ci/run installs it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser, tmp_path):
    """Whatever a test does, the page must load nothing else and report no error."""
    file = tmp_path / "status.html"
    requests = []
    errors = []
    pages = []

    def open_page(repo, *names, fragment="", **options):
        file.write_text(repo.ok("status", *names, "--format", "html").stdout, encoding="ascii")
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("request", lambda request: requests.append(request.url.partition("#")[0]))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri() + fragment)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert set(requests) == {file.as_uri()}
    assert errors == []


def listed(page):
    return page.locator(".task > summary .name").filter(visible=True)


def drawn(page):
    return page.locator("figure:not([hidden]) text:not(.state)")


def test_open_work_is_shown_and_done_work_is_folded(planned_shop, open_page):
    page = open_page(planned_shop)

    expect(listed(page)).to_have_text(["fee", "label", "parcel"])
    expect(page.locator("#task-fee > summary")).to_contain_text("runs/1.md did not pass")
    expect(page.locator("#task-fee .owner")).to_have_text("cy")
    expect(page.locator("#task-fee .age")).to_have_text("today")
    expect(page.locator("#task-parcel > summary")).to_contain_text("waits for fee")
    expect(page.locator(".milestone > summary").first).to_contain_text("2 of 3")
    expect(page.locator("#risks")).to_contain_text("one rate is unconfirmed")


def test_an_opened_task_leads_from_its_rules_to_its_gate(planned_shop, open_page):
    page = open_page(planned_shop)

    page.click("#task-fee > summary")
    cells = page.locator("#task-fee tr").last.locator("td")
    expect(cells).to_contain_text(["fee is never negative", "test_negative", "did not pass"])

    page.click("#risks a")
    expect(page.locator("#task-tax .steps")).to_be_in_viewport()
    expect(page.locator("#task-tax .steps li")).to_contain_text(
        ["frozen by Ann", "runs/1.md passed", "ACCEPTED by bob"]
    )


def test_search_finds_names_rules_and_people_in_folded_work_too(planned_shop, open_page):
    page = open_page(planned_shop)
    searches = {"PRICE rounds down": ["price", "tax"], "bob": ["tax"], "etiquette": ["label"], "gate": []}

    for words, found in searches.items():
        page.fill("#search", words)
        expect(listed(page)).to_have_text(found)
        expect(page.locator("#found")).to_have_text(f"{len(found)} of 6 found")

    page.fill("#search", "")
    expect(listed(page)).to_have_text(["fee", "label", "parcel"])


def test_the_graph_shows_one_milestone_and_leads_to_its_tasks(planned_shop, open_page):
    page = open_page(planned_shop)
    expect(drawn(page)).to_have_text(["price", "tax", "fee"])
    expect(page.locator("figure:not([hidden]) .arrow")).to_have_count(2)

    page.select_option("#drawn", "Shipping")
    expect(drawn(page)).to_have_text(["fee", "label", "parcel"])
    expect(page.locator("figure:not([hidden]) .outside")).to_contain_text("fee")

    page.click("figure:not([hidden]) a[href='#task-parcel']")
    expect(page.locator("#task-parcel table")).to_be_in_viewport()


def test_the_keyboard_alone_finds_and_opens_a_task(planned_shop, open_page):
    page = open_page(planned_shop)

    page.keyboard.press("/")
    page.keyboard.type("ship")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#task-parcel table")).to_be_visible()

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#task-fee > summary")).to_be_focused()
    expect(page.locator("#search")).to_have_value("")

    page.keyboard.type("/nothing")
    page.keyboard.press("Escape")
    expect(page.locator("#graph")).to_be_visible()


def test_search_finds_a_milestone_shows_its_hits_and_ends_where_it_began(planned_shop, open_page):
    page = open_page(planned_shop, viewport=LOW_WINDOW)
    page.click("nav >> text=Graph")
    top = page.evaluate("scrollY")

    page.keyboard.type("/paying")
    expect(page.locator(".milestone:visible .heading b")).to_have_text(["Paying"])
    expect(page.locator(".milestone:visible")).to_be_in_viewport(ratio=1)
    expect(listed(page)).to_have_text(["fee", "price", "tax", "tip"])

    page.keyboard.press("Escape")
    expect(listed(page)).to_have_text(["fee", "label", "parcel"])
    assert page.evaluate("scrollY") == top


def test_back_and_forward_return_to_where_the_reader_was(planned_shop, open_page):
    page = open_page(planned_shop, viewport=LOW_WINDOW)
    box = page.locator("figure:visible a[href='#task-price']")
    box.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")

    box.click()
    expect(page.locator("#task-price table")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#task-price")).to_be_hidden()
    expect(box).to_be_in_viewport()
    assert page.evaluate("scrollY") == top

    page.go_forward()
    expect(page.locator("#task-price table")).to_be_in_viewport()


def test_back_and_a_reload_keep_the_search(planned_shop, open_page):
    page = open_page(planned_shop)
    page.fill("#search", "parcel")
    page.click("#task-parcel > summary")
    page.click("#task-parcel a[href='#task-fee']")
    expect(page.locator("#search")).to_have_value("")

    for step in (page.go_back, page.reload):
        step()
        expect(page.locator("#search")).to_have_value("parcel")
        expect(listed(page)).to_have_text(["parcel"])
        expect(page.locator("#task-parcel table")).to_be_visible()


def test_trouble_stands_out_and_a_draft_is_no_trouble(planned_shop, open_page):
    planned_shop.ok("new", "task", "draft", "--milestone", "ship")
    page = open_page(planned_shop, viewport=LOW_WINDOW)
    shipping = page.locator(".milestone", has_text="Shipping")

    expect(page.locator(".milestone.troubled > summary")).to_contain_text(["1 blocked"])
    expect(page.locator("figure:visible .blocked text")).to_have_text(["fee", "Red · cy"])
    expect(shipping.locator(".bar rect")).to_have_count(0)
    expect(shipping).not_to_contain_text("criteria")

    page.click("#summary >> text=blocked")
    expect(page.locator("#blocked .name")).to_have_text(["fee"])
    expect(page.locator("#task-fee")).to_be_in_viewport()


def test_the_reasons_for_a_stop_and_a_drop_are_shown(planned_shop, open_page):
    planned_shop.ok("gate", "ship", "HARD-STOP", "--by", "bob", "--reason", MARKUP)
    page = open_page(planned_shop)

    page.click("#summary >> text=stopped milestone")

    expect(page.locator(".milestone.troubled[open] > summary")).to_contain_text(MARKUP)
    expect(page.locator("#task-tip > summary")).to_contain_text("not wanted")


def test_the_graph_has_whole_names_and_uses_a_wide_window(empty, open_page):
    names = [f"payment-provider-webhook-{verb}" for verb in ("accept", "verify", "retry", "store", "report")]
    tickets = [{"id": name, "title": "Work", "body": "x", "scope": [name]} for name in names]
    for ticket, later in zip(tickets, names[1:], strict=False):
        ticket["edges"] = [{"to": later}]
    empty.write("plan.json", json.dumps({"repo": ".", "gate": {"test": "npm test"}, "tickets": tickets}))
    page = open_page(empty, viewport={"width": 1800, "height": 1400})

    expect(drawn(page)).to_have_text(names)
    box = page.locator("figure rect").last
    expect(box).to_be_in_viewport(ratio=1)
    assert drawn(page).last.bounding_box()["width"] < box.bounding_box()["width"] - 12


def test_a_link_opens_a_done_task(planned_shop, open_page):
    page = open_page(planned_shop, fragment="#task-price")

    expect(page.locator("#task-price table")).to_be_in_viewport()


def test_nothing_is_wider_than_a_phone(planned_shop, open_page):
    planned_shop.edit(".add/tasks/fee.md", "The fee", "x" * 200)
    planned_shop.edit(".add/milestones/pay.md", "Paying", "y" * 200)
    page = open_page(planned_shop, viewport={"width": 360, "height": 700})

    page.click("#task-fee > summary")

    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#task-fee td").last.bounding_box()["x"] < 360


def test_the_page_follows_the_systems_dark_mode(planned_shop, open_page):
    page = open_page(planned_shop, color_scheme="light")
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 246, 248)")

    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 26)")


def test_markup_stays_text(planned_shop, open_page):
    slug = 'a"><i>#%é'
    planned_shop.task(slug, milestone="pay", source=False, scope="", gives="")
    planned_shop.edit(".add/tasks/fee.md", "The fee", f"'{MARKUP}\u202e'")
    planned_shop.edit(".add/tasks/fee.md", "fee rounds down", MARKUP)
    planned_shop.edit(".add/milestones/pay.md", "Paying", f"'{MARKUP}'")
    planned_shop.edit(".add/PROJECT.md", "title: Shop", f"title: '{MARKUP}'")
    page = open_page(planned_shop)

    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#task-fee .text")).to_contain_text(MARKUP + "\\u202e")
    expect(page.locator("#task-fee td").first).to_contain_text(MARKUP)
    expect(page.locator("img, i")).to_have_count(0)
    expect(page.locator("script")).to_have_count(1)

    page.locator("figure a", has_text=slug).click()
    expect(page.locator(".task[open] .name")).to_have_text(slug)


def test_a_lane_shows_who_has_its_task_but_not_where_its_worktree_is(planned_shop, open_page):
    lane = planned_shop.worktree("label")
    lane.git("switch", "-qc", "task/label")
    lane.freeze_run_gate("label")
    lane.commit()
    page = open_page(planned_shop)

    expect(page.locator(".fold.merge .owner")).to_have_text("Ann")
    expect(page.locator("#lanes li")).to_contain_text("awaits merging")
    assert str(lane.path) not in page.content().replace(f"{lane.path}-junit.xml", "")


@pytest.mark.rotated
def test_the_trunks_page_tells_how_each_lane_stands(planned_shop, open_page):
    slugs = ("red", "risky", "stale", "stopped")
    for slug in slugs:
        planned_shop.task(slug, milestone="ship")
    planned_shop.commit()
    lanes = {slug: planned_shop.worktree(slug) for slug in slugs}
    for slug, lane in lanes.items():
        lane.git("switch", "-qc", f"task/{slug}")
        lane.ok("freeze", slug)
        lane.record_run(slug, exit=int(slug == "red"))
    lanes["risky"].ok("gate", "risky", "RISK-ACCEPTED", "--by", "bob", "--reason", "no load test")
    lanes["stopped"].ok("gate", "stopped", "HARD-STOP", "--reason", "it leaks a key")
    lanes["stale"].ok("gate", "stale", "PASS")
    lanes["stale"].write("src/stale/code.py", "STALE = 2\n")
    for lane in lanes.values():
        lane.commit()
    page = open_page(planned_shop)

    expect(page.locator("#lanes .text")).to_contain_text(["red", "risk accepted", "stale", "it leaks a key"])
    expect(page.locator("#blocked .name")).to_have_text(["fee", "red", "stale", "stopped"])
    expect(page.locator("#merge .name")).to_have_text(["risky"])
    expect(page.locator(".figures li")).to_have_text(
        ["2 of 9 done", "7 open, 1 waiting", "4 blocked", "2 accepted risks"]
    )
    expect(page.locator("#risks")).to_contain_text("no load test")
    expect(page.locator("#task-stale .steps .warning")).to_contain_text(["on other code", "PASS"])


def test_a_lane_that_cannot_be_read_counts_as_blocked(planned_shop, open_page):
    lane = planned_shop.worktree("label")
    lane.git("switch", "-qc", "task/label")
    lane.write(".add/tasks/label.md", "---\ntype: Task\ntitle: [\n---\n")
    page = open_page(planned_shop)

    expect(page.locator("#blocked .name")).to_have_text(["fee", "label"])
    expect(page.locator("#lanes li")).to_contain_text("unreadable")


def test_a_milestones_page_has_only_its_tasks(planned_shop, open_page):
    page = open_page(planned_shop, "ship")

    expect(page.locator("h1")).to_have_text("Shop: Shipping")
    expect(page.locator(".task .name")).to_have_text(["label", "parcel"])
    expect(page.locator("figure .outside.blocked")).to_contain_text("fee")
    expect(page.locator("figure .arrow")).to_have_count(1)
    expect(page.locator("a[href='#task-fee']")).to_have_count(0)


def test_an_empty_bundle_says_how_to_start(empty, open_page):
    empty.ok("init")
    page = open_page(empty)

    page.keyboard.press("/")

    expect(page.locator("#tasks")).to_contain_text("add-git start")
    expect(page.locator("main section")).to_have_count(1)


def test_a_large_store_of_tickets_is_listed_whole_and_drawn_in_part(empty, open_page):
    tickets = [{"id": f"t{number}", "title": "Work", "body": "x", "scope": [f"s/{number}"]} for number in range(210)]
    tickets[0]["edges"] = [{"to": "t1"}]
    empty.write("plan.json", json.dumps({"repo": ".", "gate": {"test": "npm test"}, "tickets": tickets}))
    page = open_page(empty)

    expect(page.locator(".task")).to_have_count(210)
    expect(page.locator("#task-t1 > summary")).to_contain_text("waits for t0")
    expect(drawn(page)).to_have_count(200)
    expect(page.locator("figcaption")).to_contain_text("Not drawn: 10 tasks")


def test_what_would_block_the_next_commit_is_shown_as_text(planned_shop, open_page):
    expect(open_page(planned_shop).locator("#blocks")).to_have_count(0)
    planned_shop.git("switch", "-q", "-c", "task/fee")
    planned_shop.write("<b>stray.py", "")
    planned_shop.git("add", "-A")

    blocks = open_page(planned_shop).locator("#blocks")

    expect(blocks).to_contain_text("the next commit would be blocked")
    expect(blocks).to_contain_text("<b>stray.py")
