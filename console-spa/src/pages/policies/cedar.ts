import { StreamLanguage } from "@codemirror/language";

const keywords = /^(permit|forbid|when|unless|principal|action|resource|context|in|is|has|like|if|then|else)$/;

/** Enough of Cedar to colour it. The gateway does the parsing. */
export const cedar = StreamLanguage.define({
  name: "cedar",
  languageData: { commentTokens: { line: "//" } },
  token(stream) {
    if (stream.match(/^\/\/.*/)) return "comment";
    if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
    if (stream.match(/^@\w+/)) return "meta";
    if (stream.match(/^\d+/)) return "number";
    if (stream.match(/^(true|false)\b/)) return "bool";
    if (stream.match(/^\.?\w+/)) return keywords.test(stream.current()) ? "keyword" : null;
    stream.next();
    return null;
  },
});
