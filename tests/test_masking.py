import pytest

from planner_core.masking import masked

TAIL = "a1B2c3D4e5F6g7H8i9J0k1L2"


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("card ", "4111 1111 1111 1111", "."),
        ("(", "5555-5555-5555-4444", ") 12/28"),
        ("amex:", "3782 822463 10005", ""),
        ("card ", "4242424242424242", " 123"),
        ("use ", f"sk-proj-{TAIL}", " please"),
        ("", f"sk_live_{TAIL}", "."),
        ("'", f"ghp_{TAIL}", "'"),
        ("", f"xoxb-123-{TAIL}", ""),
        ("", "AKIA" + "A1" * 8, ","),
        ("Authorization: Bearer ", TAIL, ""),
        ("the API key is ", TAIL, "."),
        ('password="', "hunter2hunter2", '"'),
        ("postgres://me:", "s3cretpass", "@db/x"),
        ("", f"-----BEGIN RSA PRIVATE KEY-----\n{TAIL}\n-----END RSA PRIVATE KEY-----", " thanks"),
    ],
    ids=lambda text: text[:8],
)
def test_a_secret_is_masked_and_nothing_around_it(before, secret, after):
    assert masked(before + secret + after) in (f"{before}[masked key]{after}", f"{before}[masked card number]{after}")


@pytest.mark.parametrize(
    "text",
    [
        "Refund ORD-4111111111111111 and ch_4242424242424242",
        "tracking 4111111111111112, phone +4915123456789012",
        "The password is wrong, and the secret: nobody-knows",
        "task-force-alpha-2027-review and the flag sk-enable-new-checkout-page",
        "0.4111111111111111 of 2026 2027 2028",
    ],
)
def test_ids_and_words_stay(text):
    assert masked(text) == text
