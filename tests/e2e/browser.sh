# shellcheck shell=bash
# For the suites that look at a report in Chromium.
# shellcheck source=tests/e2e/harness.sh
. "$(dirname "$0")/harness.sh"

# PAGE WIDTH [FRAGMENT]: leaves what report_probe.js saw in page.json, and checks what every page
# must be.
browse() {
    command -v chromium >/dev/null || skip "chromium is not installed"
    { cat "$1" && echo '<script>' && cat "$root/tests/e2e/report_probe.js" && echo '</script>'; } >probed.html
    HOME=$scratch timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$scratch/chromium" \
        --window-size="$2,900" --dump-dom "file://$PWD/probed.html${3:-}" 2>browser.log >dom
    grep -q '>PROBE:' dom || fail "the page did not load: $(tail -n 5 browser.log)"
    grep -oP '>PROBE:\K[^<]*' dom | base64 -d >page.json
    holds page.json '.injected == 0 and .outside == [] and .dead_links == 0 and .broken_images == 0'
    holds page.json '.spilt_labels == 0 and .too_wide == false'
}
