import { SurfacedError } from "../error.js";
import { Observable } from "../observable.js";
import type { Approval } from "../types.js";
import { editsOf, type Typed } from "./approval-edits.js";
import type { ChatController } from "./controller.js";

/** What the user has typed into an approval, and the pointers of the fields that were refused. */
interface ApprovalDraft {
  readonly id?: string;
  readonly typed: Typed;
  readonly refused: readonly string[];
}

const UNTOUCHED: ApprovalDraft = { typed: {}, refused: [] };

/** Answers a chat's approvals. */
export class Approver extends Observable<ApprovalDraft> {
  constructor(private readonly chat: ChatController) {
    super(UNTOUCHED);
  }

  draftOf(approvalId: string): ApprovalDraft {
    return this.state.id === approvalId ? this.state : UNTOUCHED;
  }

  deny(approvalId: string, reason?: string): Promise<boolean> {
    return this.chat.request((dialog) => dialog.decide(approvalId, "deny", reason));
  }

  edit(id: string, pointer: string, text: string): void {
    const { typed, refused } = this.draftOf(id);
    const others = refused.filter((other) => other !== pointer);
    this.update({ id, typed: { ...typed, [pointer]: text }, refused: others });
  }

  /** Approves, with what the user has typed. */
  async approve(approval: Approval): Promise<void> {
    const { id } = approval;
    const [{ typed }, { localization }] = [this.draftOf(id), this.chat.state];
    const { changes, unreadable } = editsOf(approval, typed, localization);
    const refuse = (refused: string[]): void => this.update({ id, typed, refused });
    if (unreadable.length > 0) return refuse(unreadable);
    await this.chat.request(async (dialog) => {
      try {
        await dialog.decide(id, "approve", undefined, changes);
      } catch (error) {
        if (!changes || !(error instanceof SurfacedError) || error.code !== "invalid_request")
          throw error;
        // The server names each value that does not fit by its pointer.
        const named = Object.keys(typed).filter((pointer) =>
          error.message.includes(` ${pointer}:`),
        );
        refuse(named.length > 0 ? named : Object.keys(typed));
      }
    });
  }
}
