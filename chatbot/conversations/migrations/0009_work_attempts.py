from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0008_review_old_chats"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="work_attempts",
            field=models.PositiveSmallIntegerField(db_default=0, default=0),
        ),
    ]
