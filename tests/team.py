"""A workspace's settings for a team, and people who have signed in to it."""

import time

LOGIN = """
[login]
url = "{url}"
issuer = "{issuer}"
client_id = "plandesk"

[login.people]
"ann@example.com" = {{ roles = ["author", "reviewer"] }}
"Bob@example.com" = {{ roles = ["reviewer"] }}
"root@example.com" = {{ roles = ["admin"], tenants = ["*"] }}
"audit@example.com" = {{ tenants = ["*"] }}
"teller@example.com" = {{ roles = ["author", "reviewer"], tenants = ["bank"] }}

[login.groups]
finance = {{ roles = ["reviewer"] }}
bank-readers = {{ tenants = ["bank"] }}
"""


def configure(workspace, text):
    workspace.folder.mkdir(parents=True, exist_ok=True)
    (workspace.folder / "settings.toml").write_text(text, encoding="utf-8")


def login(url="https://plandesk.example.com", issuer="https://id.example.com"):
    return LOGIN.format(url=url, issuer=issuer)


def claims(name, **more):
    return {"email": f"{name}@example.com", "email_verified": True, "iat": time.time()} | more
