// What passes between the page, its worker and companion/labs/_page.py.

interface LabSettings {
  /** The worker's address from the folder of lab.js, or null if the site was built without Python. */
  worker: string | null;
  figureStyles: string;
}

interface LabJob {
  name: string;
  code: string;
  checking: boolean;
}

interface LabReport {
  passed: boolean;
  headline: string;
  notes: string[];
  cases: Record<string, boolean>;
  details: string;
  line: number | null;
}

interface LabAnswer {
  report: LabReport;
  picture?: Pick<Specification, "title" | "description" | "notice" | "given">;
  /** Why there is no picture, if the report does not say. */
  obstacle?: { message: string; details: string; line: number | null };
}

type LabMessage =
  | { kind: "started" }
  | { kind: "printed" | "unavailable" | "crashed"; text: string }
  | { kind: "answered"; answer: LabAnswer };

/** What the browser keeps. `code` is absent while it is the starter. */
interface LabProgress {
  code?: string;
  passed?: boolean;
}
