// The species that the URL asks for, and why its streams may be grey.

import { plain } from "./words.js";

// By code or by name, as the commands take them.
export function speciesNamed(release, typed) {
  const wanted = plain(typed.replaceAll("_", " "));
  const named = (test) => release.species.find(({ code, name }) => test(plain(code.replaceAll("_", " ")), plain(name)));
  return named((code, name) => code === wanted || name === wanted) ?? named((_, name) => name.startsWith(`${wanted} `));
}

export function usualSpecies(release) {
  const planned = release.species.find(({ members }) => String(members) === String(release.plan?.species));
  return planned ?? release.species[0];
}

export function whyGrey(release, { name, absent_from: absent, is_all_grey: isAllGrey }, ranking) {
  // A release of the first version does not say where a species is.
  if (!absent) return ranking?.candidates === 0 && `${name}: streams are grey where it is absent or cannot get to.`;
  const where = absent.length > 4 ? `${absent.length} watershed groups` : absent.join(", ");
  if (absent.length === release.manifest.groups.length) {
    return `${name} is not recorded in ${where}, so ${isAllGrey ? "every stream is grey" : "no habitat is modelled for it"}.`;
  }
  if (isAllGrey) return `${name} cannot get to any stream here, so every stream is grey.`;
  return absent.length > 0 && `${name} is not recorded in ${where}, so it has no modelled habitat there.`;
}
