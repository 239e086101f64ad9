"""A token from its page, tried on the API's reference. The fixture fails on any breach of the security policy."""

from playwright.sync_api import expect


def test_a_new_token_works_on_the_reference_page(researcher, make_study):
    page, _ = researcher, make_study(name="Seen through the API")
    page.get_by_role("link", name="API", exact=True).click()
    page.get_by_label("What it is for").fill("trying it out")
    page.get_by_role("button", name="Make a token").click()
    token = page.get_by_label("Token", exact=True).input_value()
    page.get_by_role("link", name="The API’s reference").click()
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".modal-ux input").fill(token)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("List Studies").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Seen through the API")
