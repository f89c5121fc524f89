import { CopyButton } from "./controls";

const KEYWORDS = `select from where join left right inner outer full cross on group order by having as and or not in is
null case when then else end insert into create replace table view with union all distinct update set delete merge
using over partition values limit match optional return unwind call query fragment`.split(/\s+/);
const TOKEN = new RegExp(`((?:--\\s|// ).*|'[^']*'|"[^"]*"|(?<![$.])\\b(?:${KEYWORDS.join("|")})\\b)`, "i");
const LONGEST_COLOURED = 20_000;

function kindOf(token: string): string {
  if (/^['"]/.test(token)) return "code-string";
  return /^\w/.test(token) ? "code-keyword" : "code-comment";
}

function coloured(text: string) {
  // Splitting on a captured pattern puts the tokens at the odd places.
  return text.split(TOKEN).map((part, place) =>
    place % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts never move
      <span key={place} className={kindOf(part)}>
        {part}
      </span>
    ) : (
      part
    ),
  );
}

export function Code({ text, label, plain }: { text: string; label: string; plain?: boolean }) {
  return (
    <figure className="code" aria-label={label}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>{plain || text.length > LONGEST_COLOURED ? text : coloured(text)}</pre>
      <CopyButton text={text} label={label} />
    </figure>
  );
}
