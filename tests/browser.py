"""Opens a page in headless Chromium or Firefox, from file:// and with no network, and runs a script in it."""

import html
import json
import os
import re
import shutil
import subprocess
from urllib.parse import unquote

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PRELUDE = "<script>const errors = []; addEventListener('error', e => errors.push(e.message));</script>"
HELPERS = """
const all = query => [...document.querySelectorAll(query)], one = query => document.querySelector(query);
const texts = query => all(query).map(node => node.textContent);
const press = (node, key) => node.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
const type = (text, query = "#kernels input") => { one(query).value = text; one(query).dispatchEvent(new Event("input")); };
const sortBy = heading => all("#kernels th button").find(button => button.textContent === heading).click();
"""


def probe_of(page, script, ending):
    """The page, with `script` after it. `ending` hands on `result`."""
    probe = page.with_suffix(".probe.html")
    probe.write_text(page.read_text().replace("<head>", "<head>" + PRELUDE, 1) + f"""<script>{HELPERS}
        let returned;
        try {{ returned = (() => {{ {script} }})(); }} catch (error) {{ errors.push(error + error.stack); }}
        const result = JSON.stringify({{answer: returned, errors}});
        {ending}</script>""")
    return probe.as_uri()


def answer_in(text):
    result = json.loads(text)
    assert not result["errors"], result["errors"]
    return result["answer"]


def evaluate(page, script, *flags, fragment=""):
    """What `script`, the body of a function, returns once the page has loaded in Chromium."""
    address = probe_of(page, script, 'document.body.innerHTML = "<pre id=answer></pre>"; '
                                     'one("#answer").textContent = result;')
    dump = subprocess.run(
        [CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--no-zygote",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={page.parent / 'chromium'}",
         "--window-size=1300,900", *flags, "--dump-dom", address + fragment],
        capture_output=True, text=True, timeout=200)
    found = re.search(r'<pre id="answer">(.*?)</pre>', dump.stdout, re.DOTALL)
    assert found, dump.stdout[-2000:] + dump.stderr[-2000:]
    return answer_in(html.unescape(found[1]))


def evaluate_in_firefox(page, script, fragment=""):
    """The same in Firefox, which ends once it has taken a picture."""
    address = probe_of(page, script, r'dump("ANSWER " + encodeURIComponent(result) + "\n");')
    profile = page.parent / "firefox"
    profile.mkdir(exist_ok=True)
    (profile / "user.js").write_text("".join(f'user_pref("{name}", {value});\n' for name, value in {
        "browser.dom.window.dump.enabled": "true", "network.dns.disabled": "true", "network.proxy.type": 0,
        "network.captive-portal-service.enabled": "false", "network.connectivity-service.enabled": "false",
        "datareporting.policy.dataSubmissionEnabled": "false", "dom.ipc.processPrelaunch.enabled": "false"}.items()))
    dump = subprocess.run(
        [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--window-size=1300,900",
         "--screenshot", profile / "page.png", address + fragment],
        capture_output=True, text=True, timeout=200, env={**os.environ, "HOME": str(profile)})
    found = re.search(r"^ANSWER (\S+)", dump.stdout, re.MULTILINE)
    assert found, dump.stdout[-2000:] + dump.stderr[-2000:]
    return answer_in(unquote(found[1]))
