// Runs inside a page of pop-report, uses its controls as a reader would, and logs what it saw as one line of JSON.
addEventListener("load", () => {
	const all = (selector, root = document) => [...root.querySelectorAll(selector)];
	const isVisible = (element) => element.checkVisibility() && element.getBoundingClientRect().height > 0;
	const faults = [];
	const expect = (condition, fault) => condition || faults.push(fault);

	const checkLayout = () => {
		expect(document.documentElement.scrollWidth <= innerWidth, "the page is wider than the window");
		for (const box of all(".scroll, .heat, .plain, thead th, .tabs > label").filter(isVisible))
			expect(box.scrollWidth <= box.clientWidth + 1, `cut off: ${box.textContent.slice(0, 60)}`);
	};

	// The text of an image lies inside it, and clear of other text. Of rotated text, only the ends are checked.
	const checkImage = (image) => {
		const source = decodeURIComponent(image.src.slice(image.src.indexOf(",") + 1));
		const svg = document.body.appendChild(new DOMParser().parseFromString(source, "image/svg+xml").documentElement);
		const frame = svg.getBoundingClientRect();
		const texts = all("text", svg).filter((text) => text.textContent.trim()).map((text) => ({
			name: text.textContent,
			box: text.getBoundingClientRect(),
			isRotated: /rotate\(-?[1-8]\d\)/.test(text.parentNode.getAttribute("transform")),
		}));
		const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
			Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
		const parts = ({ box, isRotated }) =>
			isRotated ? [new DOMRect(box.left, box.bottom - 12, 12, 12), new DOMRect(box.right - 12, box.top, 12, 12)] : [box];

		expect(image.naturalWidth > 0 && texts.length > 0, `does not load: ${image.alt}`);
		texts.forEach((text, i) => {
			const { name, box } = text;

			expect(box.left > frame.left - 1 && box.right < frame.right + 1 && box.top > frame.top - 1 &&
				box.bottom < frame.bottom + 1, `outside its image: ${name}`);
			for (const other of texts.slice(0, i))
				expect(!parts(text).some((a) => parts(other).some((b) => overlap(a, b))), `overlap: ${name} and ${other.name}`);
		});
		svg.remove();
	};

	checkLayout();
	all("img").forEach(checkImage);
	for (const details of all("details")) {
		const text = details.querySelector("dl");

		expect(!isVisible(text), "an explanation is open from the start");
		details.querySelector("summary").click();
		expect(isVisible(text) && all("dd", text).every((part) => part.textContent), "an explanation does not open");
		checkLayout();
		details.querySelector("summary").click();
	}
	for (const label of all(".tabs > label")) {
		label.click();
		const open = all(".panel", label.parentNode).filter(isVisible), name = label.textContent;

		expect(open.length === 1 && open[0] === label.nextElementSibling, `tab ${name} shows another panel`);
		for (const other of all(".tabs > label"))
			expect(other.textContent !== name || other.control.checked, `tab ${name} is not carried over`);
		checkLayout();
	}
	for (const link of all("nav a"))
		expect(document.querySelector(`section${link.hash} > h2`)?.textContent === link.textContent, `dead link ${link.hash}`);

	console.log("probe " + encodeURIComponent(JSON.stringify({
		faults: [...new Set(faults)],
		requests: performance.getEntriesByType("resource").map((entry) => entry.name),
		title: document.querySelector("h1").textContent,
		controls: all("details, .tabs > label").length,
		images: all("img").length,
		cells: all("td[data-run]").map((cell) => ({
			run: +cell.dataset.run,
			metric: cell.parentNode.dataset.metric,
			text: cell.textContent,
			isMpiPhase: cell.matches("#efficiency > h3:nth-of-type(2) ~ * td"),
		})),
	})));
});
