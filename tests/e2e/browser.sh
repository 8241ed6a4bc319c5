# shellcheck shell=bash
# For the suites that look at a report in Chromium and xmllint.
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

# FILE XPATH: expects it to be true, and the counts in the file to be right.
xml_holds() {
    command -v xmllint >/dev/null || skip "xmllint is not installed"
    [[ $(xmllint --xpath "boolean($2) and //testsuite/@tests = count(//testcase) and
        //testsuite/@failures = count(//failure) and //testsuite/@errors = count(//error) and
        //testsuite/@skipped = count(//skipped) and not(/testsuites/@skipped)" "$1") == true ]] || fail "not true of $1: $2: $(head -c 3000 "$1")"
}

# FILE FILTER
edit() {
    jq "${@:2}" "$1" >edited && mv edited "$1"
}
