"""One recipient's message, in text and HTML. Every send of it has the same bytes."""

import hashlib
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from pathlib import Path
from urllib.parse import quote

from activities.targets.outline import outline
from activities.targets.site.templating import Templates
from activities.targets.site.text import one_line
from activities.targets.site.views import edition_of, site_of, title_of
from briefing.edition import Parcel


def message_id(parcel: Parcel, sender: Address, recipient: Address) -> str:
    # Two sites of one name have the same key for the same text, as their withdrawals do.
    copy = hashlib.sha256(f"{parcel.site_id or ''}{recipient.addr_spec}".encode()).hexdigest()[:8]
    return f"<{quote(parcel.key, safe='')}.{copy}@{sender.domain}>"


def compose(parcel: Parcel, sender: Address, recipient: Address, templates: Path, language: str | None = None) -> bytes:
    """Raises SiteError."""
    site = site_of(parcel.briefing, language)
    edition = edition_of(parcel, site)
    html = Templates(templates, forgiving=edition.withdrawn).fill("mail.html", site, edition=edition)
    message = EmailMessage(SMTP)
    message["From"], message["To"] = sender, recipient
    # Text that looks like an encoded word would be decoded, line breaks and all.
    message["Subject"] = one_line(title_of(edition, site)).replace("=?", "=\N{ZERO WIDTH SPACE}?")
    message["Date"] = parcel.authorised_at
    message["Message-ID"] = message_id(parcel, sender, recipient)
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(_text(parcel, language), cte="quoted-printable")
    message.add_alternative(html, subtype="html", cte="quoted-printable")
    message.set_boundary("=_nightdesk")  # No quoted-printable text contains "=_".
    return message.as_bytes()


def _text(parcel: Parcel, language: str | None) -> str:
    return "\n\n".join(
        "\n".join(f"{line.text} <{line.url}>" if line.url else line.text for line in paragraph)
        for paragraph in outline(parcel, language)
    )
