// Appended to a copy of a report. It replaces the page with what the browser made of it, as JSON
// in base64, for report_test to read from Chromium's --dump-dom.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const text = (selector, root = document) => root.querySelector(selector)?.textContent ?? null;

function texels(image) {
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return new Uint32Array(canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data.buffer);
}

function pictures(card) {
    const images = all(".pictures img", card);
    if (!images.length) return null;
    const [expected, actual, difference] = images.map(texels);
    const where = test => [...difference.keys()].filter(test);
    return {
        width: images[0].naturalWidth,
        height: images[0].naturalHeight,
        unlike: where(i => expected[i] != actual[i]),
        red: where(i => (difference[i] & 0xffffff) == 0x4d48e5),
    };
}

function describe(card) {
    const steps = mark => all(".step." + mark, card).map(step => +step.dataset.step);
    return {
        section: card.closest("section").id,
        title: text("h3", card),
        facts: text("dl", card),
        gaps: text(".gaps", card),
        lanes: all(".head", card).map(head => head.textContent),
        fails: steps("fails"), other: steps("other"), wait: steps("wait"),
        edges: all(".edge", card).map(edge => [+edge.dataset.from, +edge.dataset.to]),
        pictures: pictures(card),
        wrong_bytes: all(".actual mark", card).map(mark => mark.textContent).join(" "),
        stack: text(".stack", card), output: text(".output", card),
        kernel: text(".kernel", card), ticket: text(".ticket", card),
    };
}

addEventListener("load", () => {
    const linked = document.querySelector(":target")?.open ?? null;
    all("details").forEach(details => details.open = true);
    document.querySelector("h4 button")?.click();
    const spills = step => all("text", step).some(line => {
        const inner = line.getBBox(), outer = step.querySelector("rect").getBBox();
        return inner.x + inner.width > outer.x + outer.width;
    });
    const result = {
        title: document.title,
        text: document.querySelector("main").innerText,
        linked,
        selected: String(getSelection()),
        injected: all("#injected").length + all("script").length - 2,
        outside: all("[src], [href]").map(e => e.getAttribute("src") ?? e.getAttribute("href"))
            .filter(address => !/^(#|data:)/.test(address)),
        dead_links: all("a").filter(a => !document.getElementById(a.hash.slice(1))).length,
        broken_images: all("img").filter(image => !image.naturalWidth).length,
        spilt_labels: all(".step").filter(spills).length,
        too_wide: document.documentElement.scrollWidth > innerWidth,
        cards: all(".card").map(describe),
        lines: Object.fromEntries(all(".chart").map(chart =>
            [chart.dataset.quantity, all("polyline", chart).map(line => line.points.length)])),
        calls: Object.fromEntries(all("[data-call]").map(call => [call.dataset.call, call.className])),
        routes: Object.fromEntries(all("#combinations > .group").map(route =>
            [text("b", route), text(".counts", route)])),
    };
    const bytes = new TextEncoder().encode(JSON.stringify(result));
    document.documentElement.textContent =
        "PROBE:" + btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(""));
});
