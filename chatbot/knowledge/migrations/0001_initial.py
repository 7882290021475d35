import chatbot.shop.validators
import contextmode.models.fields
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='FaqEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('questions', models.TextField(help_text='The ways in which customers ask, one on each line.', verbose_name='questions')),
                ('answer', models.TextField(verbose_name='answer')),
                ('page', models.CharField(blank=True, max_length=255, verbose_name='policy page')),
                ('visible', models.BooleanField(default=True, verbose_name='visible')),
            ],
            options={
                'verbose_name': 'FAQ entry',
                'verbose_name_plural': 'FAQ entries',
            },
        ),
        migrations.CreateModel(
            name='Product',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sku', models.CharField(blank=True, db_index=True, max_length=255, verbose_name='SKU')),
                ('price', models.DecimalField(blank=True, decimal_places=3, max_digits=14, null=True, verbose_name='price')),
                ('sale_price', models.DecimalField(blank=True, decimal_places=3, max_digits=14, null=True, verbose_name='sale price')),
                ('sale_starts', models.DateTimeField(blank=True, null=True, verbose_name='sale starts')),
                ('sale_ends', models.DateTimeField(blank=True, null=True, verbose_name='sale ends')),
                ('stock', models.IntegerField(blank=True, help_text='Leave empty if it is not counted.', null=True, verbose_name='stock')),
                ('available', models.BooleanField(blank=True, help_text='If unknown, the stock decides.', null=True, verbose_name='can be ordered')),
                ('name', models.CharField(db_index=True, max_length=255, verbose_name='name')),
                ('handle', models.CharField(blank=True, db_index=True, help_text="The product's handle or id on the shop's platform.", max_length=255, verbose_name='handle')),
                ('aliases', models.TextField(blank=True, help_text='What customers also call it, one on each line.', verbose_name='other names')),
                ('category', models.CharField(blank=True, max_length=255, verbose_name='category')),
                ('keywords', models.TextField(blank=True, verbose_name='keywords')),
                ('description', models.TextField(blank=True, verbose_name='description')),
                ('specifications', contextmode.models.fields.OrderedJSONField(blank=True, default=dict, verbose_name='specifications')),
                ('translations', contextmode.models.fields.OrderedJSONField(blank=True, default=dict, verbose_name='translations')),
                ('currency', models.CharField(max_length=3, validators=[chatbot.shop.validators.validate_currency], verbose_name='currency')),
                ('url', models.URLField(blank=True, max_length=1000, verbose_name='page')),
                ('image_url', models.CharField(blank=True, max_length=1000, verbose_name='image')),
                ('visible', models.BooleanField(default=True, verbose_name='visible')),
            ],
            options={
                'verbose_name': 'product',
                'verbose_name_plural': 'products',
            },
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('products', 'Products'), ('answers', 'FAQ or policy page')], max_length=10, verbose_name='contents')),
                ('name', models.CharField(max_length=255, verbose_name='file')),
                ('file', models.FileField(blank=True, upload_to='imports')),
                ('options', models.JSONField(default=dict)),
                ('state', models.CharField(choices=[('reading', 'Being read'), ('unmapped', 'Needs its columns named'), ('refused', 'Not imported'), ('preview', 'Waits for confirmation'), ('saving', 'Being imported'), ('done', 'Imported')], default='reading', max_length=10, verbose_name='state')),
                ('percent', models.PositiveSmallIntegerField(default=0)),
                ('columns', models.JSONField(default=list)),
                ('report', models.JSONField(default=dict)),
                ('problem', models.TextField(blank=True)),
                ('previewed', models.UUIDField(null=True)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='last step')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL, verbose_name='uploaded by')),
            ],
            options={
                'verbose_name': 'import',
                'verbose_name_plural': 'imports',
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Variant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sku', models.CharField(blank=True, db_index=True, max_length=255, verbose_name='SKU')),
                ('price', models.DecimalField(blank=True, decimal_places=3, max_digits=14, null=True, verbose_name='price')),
                ('sale_price', models.DecimalField(blank=True, decimal_places=3, max_digits=14, null=True, verbose_name='sale price')),
                ('sale_starts', models.DateTimeField(blank=True, null=True, verbose_name='sale starts')),
                ('sale_ends', models.DateTimeField(blank=True, null=True, verbose_name='sale ends')),
                ('stock', models.IntegerField(blank=True, help_text='Leave empty if it is not counted.', null=True, verbose_name='stock')),
                ('available', models.BooleanField(blank=True, help_text='If unknown, the stock decides.', null=True, verbose_name='can be ordered')),
                ('options', contextmode.models.fields.OrderedJSONField(blank=True, default=dict, verbose_name='options')),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='variants', to='knowledge.product')),
            ],
            options={
                'verbose_name': 'variant',
                'verbose_name_plural': 'variants',
                'ordering': ['id'],
            },
        ),
    ]
