"""Opens a page in headless Chromium, with no network, and runs a script in it."""

import html
import json
import re
import shutil
import subprocess

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
PRELUDE = "<script>const errors = []; addEventListener('error', e => errors.push(e.message));</script>"
HELPERS = """
const all = query => [...document.querySelectorAll(query)], one = query => document.querySelector(query);
const texts = query => all(query).map(node => node.textContent);
const press = (node, key) => node.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
const type = text => { one("#kernels input").value = text; one("#kernels input").dispatchEvent(new Event("input")); };
const sortBy = heading => all("#kernels th button").find(button => button.textContent === heading).click();
"""


def evaluate(page, script, *flags):
    """What `script`, the body of a function, returns once the page has loaded."""
    probe = page.with_suffix(".probe.html")
    probe.write_text(page.read_text().replace("<head>", "<head>" + PRELUDE, 1) + f"""<script>{HELPERS}
        let answer;
        try {{ answer = (() => {{ {script} }})(); }} catch (error) {{ errors.push(error.stack); }}
        document.body.innerHTML = "<pre id=answer></pre>";
        one("#answer").textContent = JSON.stringify({{answer, errors}});</script>""")
    dump = subprocess.run(
        [CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--no-zygote",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={page.parent / 'chromium'}",
         "--window-size=1300,900", *flags, "--dump-dom", probe.as_uri()],
        capture_output=True, text=True, timeout=200)
    found = re.search(r'<pre id="answer">(.*?)</pre>', dump.stdout, re.DOTALL)
    assert found, dump.stdout[-2000:] + dump.stderr[-2000:]
    result = json.loads(html.unescape(found[1]))
    assert not result["errors"], result["errors"]
    return result["answer"]
